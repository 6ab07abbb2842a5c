import { once } from "node:events";
import { createInterface } from "node:readline";
import { Readable, Writable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import * as acp from "@agentclientprotocol/sdk";
import { hasCode, messageOf } from "../../base/errors";
import { maskSecrets } from "../../policy/secret-text";
import type { ProgramLaunch, SpokenTo } from "../../processes/program";
import { atMost } from "../../base/waiting";
import type { Services } from "./services";

const MAX_LOG_LENGTH = 600;
/** More than is shown, as a key is masked only where it is whole. */
const KEPT_LOG_LENGTH = 8000;
/** Lines in a row that are no message. A banner is shorter. */
const MAX_STRAY_LINES = 50;
const LAST_OUTPUT_MS = 500;

export interface Listener {
  onUpdate(notification: acp.SessionNotification): void;
  onMessage(): void;
  /** There are none between turns. */
  services(): Services | undefined;
}

export interface Connection {
  readonly agent: acp.ClientContext;
  /** Aborts once the agent is of no more use, with an error that says why. */
  readonly lost: AbortSignal;
  /** Ends the process and all that it started. `what` completes "The agent …". */
  close(what: string): Promise<void>;
}

/** This file alone loads the protocol's SDK. */
export function connect(program: SpokenTo, launch: ProgramLaunch, label: string, listener: Listener): Connection {
  const { child } = program;
  const lost = new AbortController();
  let [log, strayLines] = ["", 0];
  let closing: Promise<void> | undefined;
  const note = (text: string): void => void (log = (log + text).slice(-KEPT_LOG_LENGTH));
  const close = (what: string): Promise<void> => {
    const words = maskSecrets(stripVTControlCharacters(log), launch.env).slice(-MAX_LOG_LENGTH).trim();
    lost.abort(new Error(`${label} ${what}.${words && ` It last wrote:\n${words}`}`));
    return (closing ??= program.end().finally(() => connection.close()));
  };
  const onEnd = async (): Promise<void> => {
    await atMost(LAST_OUTPUT_MS, once(child, "close"));
    // It was ended from outside, which nothing that it wrote explains.
    if (child.signalCode === "SIGKILL" || child.signalCode === "SIGTERM") log = "";
    const ending = child.signalCode ?? (child.exitCode === null ? undefined : `exit code ${child.exitCode}`);
    await close(ending ? `ended unexpectedly (${ending})` : "broke off the connection");
  };
  child.on("error", () => void onEnd()).on("exit", () => void onEnd());
  child.stdin.on("error", () => undefined);
  child.stderr.setEncoding("utf8").on("data", note);
  const stream = acp.ndJsonStream(
    Writable.toWeb(child.stdin),
    Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>,
  );
  createInterface(child.stdout)
    .on("error", () => undefined)
    .on("line", (line) => {
      if (line.includes('"jsonrpc"')) return void ((strayLines = 0), listener.onMessage());
      note(`${line}\n`);
      if (++strayLines === MAX_STRAY_LINES) void close("does not speak the Agent Client Protocol");
    });
  const connection = clientFor(listener).connect(stream);
  connection.signal.addEventListener("abort", () => void onEnd());
  return { agent: connection.agent, lost: lost.signal, close };
}

function clientFor(listener: Listener): acp.ClientApp {
  const { session, fs, terminal } = acp.methods.client;
  const serve = async <Result>(work: (services: Services) => Result | Promise<Result>): Promise<Result> => {
    try {
      const services = listener.services();
      if (!services) throw new Error("No task is running.");
      return await work(services);
    } catch (error) {
      throw hasCode(error, "ENOENT")
        ? acp.RequestError.resourceNotFound()
        : new acp.RequestError(-32603, messageOf(error));
    }
  };
  const perform = (work: (services: Services) => Promise<unknown>): Promise<object> => serve(work).then(() => ({}));
  return acp
    .client({ name: "assent" })
    .onNotification(session.update, ({ params }) => listener.onUpdate(params))
    .onRequest(session.requestPermission, async ({ params }) => ({
      outcome: (await listener.services()?.permit(params)) ?? { outcome: "cancelled" },
    }))
    .onRequest(fs.readTextFile, ({ params }) => serve(async (services) => ({ content: await services.read(params) })))
    .onRequest(fs.writeTextFile, ({ params }) => perform((services) => services.write(params)))
    .onRequest(terminal.create, ({ params }) => serve(async (services) => ({ terminalId: await services.run(params) })))
    .onRequest(terminal.output, ({ params }) => serve((services) => services.output(params)))
    .onRequest(terminal.waitForExit, ({ params }) => serve((services) => services.terminal(params).exited))
    .onRequest(terminal.kill, ({ params }) => perform((services) => services.terminal(params).kill()))
    .onRequest(terminal.release, ({ params }) => perform((services) => services.release(params)));
}
