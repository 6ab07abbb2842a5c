import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { setImmediate } from "node:timers/promises";
import type { OpenChannel } from "../channel";
import { listen } from "./address";
import { Queue } from "./queue";
import { serve } from "./routes";

const EXPOSED = " It is open to your network without encryption: whoever can read the traffic can answer.";

export const open: OpenChannel = async ({ variable, listedOnly, notify, reach, forbid }) => {
  if (listedOnly) throw new Error("The dashboard cannot tell who answers, so it cannot keep to listed approvers.");
  const server = createServer();
  const { port, origin, names, isExposed } = await listen(server, await variable("APPROVAL_HTTP_LISTEN"));
  for (const name of names) forbid(`${name}:${port}`);
  const [queue, token] = [new Queue(), randomBytes(32).toString("base64url")];
  const page = new URL((await reach?.(origin).catch(() => undefined)) ?? origin);
  // A browser sends a fragment to no server, so the token is in no Referer and no proxy's log.
  const link = `${origin}/#${token}`;
  const site = { queue, token, names: new Set([...names, page.hostname]), pageOrigin: page.origin };
  server.on("request", (request, response) => void serve(site, request, response));
  // Only a waiting request keeps the process alive, never an open page.
  server.unref().on("connection", (socket) => socket.unref());
  const holdWhileWaiting = (): void => void (queue.waiting > 0 ? server.ref() : server.unref());
  return {
    link,
    ask(card, signal) {
      // An open page always listens for the next change.
      const isUnnoticed = queue.waiting === 0 && queue.listenerCount("change") === 0;
      const answered = queue.ask(card, signal);
      holdWhileWaiting();
      if (isUnnoticed) notify(`A request waits on the dashboard.${isExposed ? EXPOSED : ""}`, link);
      return answered;
    },
    finish({ id }, ending) {
      queue.finish(id, ending);
      holdWhileWaiting();
      return Promise.resolve();
    },
    async close() {
      // Lets open pages hear of the last ending.
      await setImmediate();
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
};
