import { CommanderError } from "commander";
import { messageOf } from "../policy/errors";
import { EXIT } from "./exit";
import { tell } from "./print";
import { createProgram } from "./program";

/** `keepCode` is called after a command whose start must be fast. */
export async function main(args: readonly string[], keepCode: () => void): Promise<void> {
  try {
    await createProgram(keepCode).parseAsync(args.length > 0 ? args : ["--help"], { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.usage;
    else {
      tell(["red", "error: "], messageOf(error));
      process.exitCode = (error as { exitCode?: number }).exitCode ?? EXIT.failed;
    }
  }
}
