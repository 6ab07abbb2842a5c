import { EventEmitter } from "node:events";
import { PassThrough, Writable } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import type { Notice } from "./messages";

/** A process in the sandbox, with the streams and events of a child process. The supervisor relays them. */
export class PipedProcess extends EventEmitter {
  readonly stdin: Writable;
  readonly stdout = new PassThrough();
  readonly stderr = new PassThrough();
  exitCode: number | null = null;
  signalCode: NodeJS.Signals | null = null;

  constructor(send: (input: string) => void) {
    super();
    const decoder = new StringDecoder();
    this.stdin = new Writable({ write: (chunk: Buffer, _encoding, done) => (send(decoder.write(chunk)), done()) });
  }

  /** Returns whether this is its last notice. */
  take({ output, log }: Notice): boolean {
    if (output) this.stdout.write(output);
    if (log) this.stderr.write(log);
    return output === undefined && log === undefined;
  }

  finish({ ending, error }: Notice): void {
    const code = ending && (ending.kind === "exited" ? ending.code : "SIGTERM");
    if (typeof code === "number") this.exitCode = code;
    else this.signalCode = (code as NodeJS.Signals | undefined) ?? null;
    this.stdout.end();
    this.stderr.end(error);
    this.emit("exit");
    setImmediate(() => this.emit("close"));
  }
}
