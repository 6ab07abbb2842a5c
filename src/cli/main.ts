import { CommanderError } from "commander";
import { messageOf } from "../base/errors";
import { EXIT } from "./exit";
import { tell } from "./print";
import { createProgram } from "./program";

export async function main(args: readonly string[]): Promise<void> {
  try {
    await createProgram().parseAsync(args.length > 0 ? args : ["--help"], { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.usage;
    else {
      tell(["red", "error: "], messageOf(error));
      process.exitCode = (error as { exitCode?: number }).exitCode ?? EXIT.failed;
    }
  }
}
