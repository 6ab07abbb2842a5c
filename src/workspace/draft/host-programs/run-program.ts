import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { startProgram } from "../../../processes/program";
import { commandVariables } from "../../../processes/variables";

export interface ProgramRun {
  readonly words: readonly string[];
  readonly variables: NodeJS.ProcessEnv;
  readonly input?: Readable | string;
  /** It stays open. */
  readonly output: Writable;
  readonly complain: (text: string) => void;
  readonly signal: AbortSignal;
}

/** Runs a program of the host to its end, with its streams passed through, and gives its exit code. */
export async function runProgram({ words, variables, input, output, complain, signal }: ProgramRun): Promise<number> {
  signal.throwIfAborted();
  const [command, ...args] = words;
  const program = await startProgram({ command: command!, args, env: commandVariables(variables, "/"), folder: "/" });
  const { stdin, stdout, stderr } = program.child;
  stdin.on("error", () => undefined);
  if (typeof input === "object") input.pipe(stdin);
  else stdin.end(input);
  // As with `| head`, a program whose reader has gone learns so when it next writes, and ends in silence.
  const closeOutput = (): void => void stdout.destroy();
  stdout.pipe(output.once("close", closeOutput), { end: false });
  stderr.setEncoding("utf8").on("data", (text: string) => output.destroyed || complain(text));
  try {
    const [code] = (await once(program.child, "close", { signal })) as [number | null];
    program.release();
    return code ?? 1;
  } catch (error) {
    await program.end();
    throw error;
  } finally {
    output.off("close", closeOutput);
  }
}
