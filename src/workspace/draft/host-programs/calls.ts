import type { Socket } from "node:net";
import type { Readable, Writable } from "node:stream";
import { messageOf } from "../../../base/errors";
import { untilAborted } from "../../../base/waiting";
import { readUntil, type Service } from "../../../sandbox/outlet";

const MAX_CALL_BYTES = 2 ** 20;
const MAX_CALLS = 32;
/** The exit code of a shell for a program that it found and may not run. */
const NOT_RUN = 126;

/** What a stand-in in the sandbox was called with. None of it can be trusted. */
export interface ProgramCall {
  readonly program: string;
  readonly folder: string;
  readonly args: readonly string[];
  /** As `NAME=value`. */
  readonly variables: readonly string[];
  readonly output: Writable;
  /** Aborts when the caller has gone. */
  readonly signal: AbortSignal;
  complain(text: string): void;
  /** Only a program that reads its input may ask for it: the stand-in takes it all, also from a loop around it. */
  input(): Promise<Readable>;
}

/** Puts the connections of each call together. `answer` gives the exit code, or throws why the program did not run. */
export function programService(answer: (call: ProgramCall) => Promise<number>): Service {
  const streams = new Map<string, { socket: Promise<Socket>; arrive: (socket: Socket) => void }>();
  let running = 0;
  const streamNamed = (name: string): NonNullable<ReturnType<typeof streams.get>> => {
    let arrive!: (socket: Socket) => void;
    if (!streams.has(name)) streams.set(name, { socket: new Promise((resolve) => (arrive = resolve)), arrive });
    return streams.get(name)!;
  };

  async function serve(socket: Socket, id: string): Promise<void> {
    const gone = new AbortController();
    const tell = (message: string): void => void socket.write(`${message.replaceAll("\0", "")}\0`);
    const stream = (role: string): Promise<Socket> => untilAborted(streamNamed(`${id} ${role}`).socket, gone.signal);
    const fields = (await readUntil(socket, "\0\0", MAX_CALL_BYTES))?.split("\0").map((field) => field.slice(1));
    socket
      .on("end", () => gone.abort())
      .on("close", () => gone.abort())
      .resume();
    let [code, output]: [number, Socket | undefined] = [NOT_RUN, undefined];
    running++;
    try {
      const [program = "", folder = "", count = "", ...rest] = fields ?? [];
      if (!fields) throw new Error("The call is too long.");
      output = await stream("output");
      if (running > MAX_CALLS) throw new Error(`More than ${MAX_CALLS} host programs were called at once.`);
      const [args, variables] = [rest.slice(0, Number(count)), rest.slice(Number(count))];
      const input = (): Promise<Socket> => (tell("I"), stream("input"));
      const complain = (text: string): void => tell(`E${text}`);
      code = await answer({ program, folder, args, variables, output, signal: gone.signal, complain, input });
    } catch (error) {
      tell(`E${messageOf(error)}\n`);
    }
    running--;
    output?.end();
    socket.end(`X${code}\0`);
    // Its sender may be waiting for more to send, or blocked by what the program never read.
    void streams.get(`${id} input`)?.socket.then((input) => input.destroy());
    for (const role of ["output", "input"]) streams.delete(`${id} ${role}`);
  }

  return (socket) =>
    void readUntil(socket, "\n", 100).then((line = "") => {
      const [id = "", role] = line.split(" ");
      if (role === "call") return serve(socket, id);
      socket.on("close", () => streams.delete(line));
      return streamNamed(line).arrive(socket);
    });
}
