import { statSync } from "node:fs";
import { z } from "zod";
import type { Tool } from "../../gate/tool";
import { defineTool } from "../define";
import { locate, pathArgument, type ToolEnvironment } from "../environment";
import { CommandOutput } from "./output";
import { runCommand } from "./run-command";
import { shellFor } from "./shells";

const DEFAULT_TIMEOUT_SECONDS = 120;
const MAX_TIMEOUT_SECONDS = 3600;

export function executeCommand(environment: ToolEnvironment, shell = shellFor(process.platform)): Tool {
  return defineTool({
    name: "execute_command",
    description:
      `Run a command in ${shell.name} and get its output and exit code. Each call starts a new shell with no ` +
      "terminal and no input, so pass options that avoid questions, and use cwd rather than cd. Do not start servers " +
      "or watchers: background jobs end with the call. Long output is cut in the middle. " +
      "Plain commands need approval less often than inline scripts. To read, search or change files, use the other tools.",
    schema: z.object({
      command: z.string().min(1).describe(`The command, in ${shell.name} syntax.`),
      cwd: pathArgument("The folder to run in, by default the workspace").optional(),
      timeout: z
        .number()
        .positive()
        .max(MAX_TIMEOUT_SECONDS)
        .optional()
        .describe(`Seconds until the command is killed; ${DEFAULT_TIMEOUT_SECONDS} by default.`),
    }),
    prepare({ command, cwd, timeout = DEFAULT_TIMEOUT_SECONDS }) {
      if (shell.sizeOf(command) > shell.maxCommandSize) {
        throw new Error(`The command is too long: ${shell.maxCommandSize} characters at most. Put it in a file.`);
      }
      const folder = locate(environment, cwd);
      return {
        async apply(permit) {
          if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
            throw new Error(`${folder} is not a folder.`);
          const output = new CommandOutput((text) => permit.onOutput(text));
          const { signal } = permit;
          const ending = await runCommand({ shell, command, folder, timeoutMs: timeout * 1000, signal, output });
          const result = (note: string): string => `${output.toString() || "[No output.]"}\n[${note}]`;
          if (ending === "stopped") throw new Error(result("The command was stopped."));
          if (ending === "timeout") throw new Error(result(`Timed out after ${timeout} s; the command was killed.`));
          return result(`Exit code ${ending.status}`);
        },
      };
    },
  });
}
