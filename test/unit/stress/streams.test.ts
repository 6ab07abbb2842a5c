import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { endpointOf } from "../../../src/models/endpoint";
import { sdkModel } from "../../../src/models/sdk";
import { watched } from "../../../src/models/watchdog";

const request = (onText: (text: string) => void = () => {}, signal = new AbortController().signal) => {
  const messages = [{ role: "user" as const, text: "Go." }];
  return { system: "Work.", messages, tools: [], signal, onText, onNotice: () => {} };
};

describe("a reply that never ends", () => {
  let server: Server | undefined;
  afterEach(() => server?.close().closeAllConnections());

  /** Sends `first`, then `next` for as long as anyone listens. */
  async function endless(first: object, next: object) {
    const event = (delta: object) => `data: ${JSON.stringify({ choices: [{ index: 0, delta }] })}\n\n`;
    function* events() {
      for (yield event(first); ;) yield event(next);
    }
    server = createServer((_, response) => Readable.from(events()).pipe(response));
    await once(server.listen(0, "127.0.0.1"), "listening");
    return sdkModel(
      endpointOf("openai-compatible/m", `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`),
      undefined,
    );
  }

  const filler = "and so on ".repeat(5000);
  const kinds = {
    text: [{}, { content: filler }],
    reasoning: [{}, { reasoning_content: filler }],
    arguments: [
      { tool_calls: [{ index: 0, id: "c", function: { name: "write_file", arguments: '{"content":"' } }] },
      { tool_calls: [{ index: 0, function: { arguments: filler } }] },
    ],
  } as const;
  for (const [kind, [first, next]] of Object.entries(kinds)) {
    it(`is given up at the length limit: ${kind}`, async () => {
      const model = await endless(first, next);
      await assert.rejects(model.respond(request()), /more than 5,000,000 characters in one reply/);
    });
  }

  it("leaves a turn for Stop, however much has arrived", async () => {
    const model = await endless({}, { content: "x" });
    const stop = new AbortController();
    let heard = 0;
    const onText = () => void (++heard === 1 && setImmediate(() => stop.abort()));
    await assert.rejects(model.respond(request(onText, stop.signal)), { name: "AbortError" });
    assert.ok(heard < 10, `${heard} pieces came first`);
  });

  it("is given up where only pings come", async () => {
    const reply = watched(request(), 20, (signal, alive) => {
      // Timers fire in order, so even a starved process sees a ping before the silence.
      const pings = setInterval(alive, 1);
      return once(signal, "abort").finally(() => clearInterval(pings));
    });
    await assert.rejects(reply, /only pings for 0.3 s/);
  });
});
