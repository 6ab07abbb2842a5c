import * as z from "zod";
import type { Tool } from "../gate/tool";
import { defineTool, type ToolEnvironment } from "./define";
import { sandboxArguments } from "./shell/contained";
import { runToEnd, timeoutArgument } from "./shell/foreground";
import { findProgram, shellFor } from "../processes/shells";

const MAX_CODE_LENGTH = 128_000;

/** Each reads the code from its input, so no file holds it and no shell sees it. */
const INTERPRETERS = {
  javascript: { posix: ["node"], windows: ["node.exe"], args: ["-"] },
  python: { posix: ["python3", "python"], windows: ["python.exe", "py.exe"], args: ["-u", "-X", "utf8", "-"] },
};

export function executeCode(environment: ToolEnvironment): Tool {
  const shell = shellFor(process.platform);
  return defineTool({
    name: "execute_code",
    description:
      "Run JavaScript with the user's Node.js, or Python, in the workspace folder, and get what it prints and its exit " +
      "code. Each call is a new process with no input. It usually needs approval, so prefer the other tools.",
    schema: z.object({
      language: z.enum(["javascript", "python"]),
      code: z.string().min(1).max(MAX_CODE_LENGTH),
      timeout: timeoutArgument,
      ...sandboxArguments(environment.hasSandbox),
    }),
    prepare({ language, code, timeout }) {
      const { posix, windows, args } = INTERPRETERS[language];
      const programs = process.platform === "win32" ? windows : posix;
      const program = findProgram({ paths: shell.paths, programs }, process.env.PATH);
      const launch = { shell, program, args, input: code, folder: environment.workspace.locate() };
      return { isCommand: environment.hasSandbox, apply: (permit) => runToEnd(launch, permit, timeout) };
    },
  });
}
