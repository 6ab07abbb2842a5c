import { statSync } from "node:fs";
import * as z from "zod";
import { atMost } from "../../base/waiting";
import type { Tool } from "../../gate/tool";
import { defineTool, type ToolEnvironment } from "../define";
import { sandboxArguments } from "./contained";
import { runToEnd, timeoutArgument } from "./foreground";
import { findProgram, shellFor } from "../../processes/shells";

export function executeCommand(environment: ToolEnvironment, shell = shellFor(process.platform)): Tool {
  return defineTool({
    name: "execute_command",
    description:
      `Run a command in ${shell.name} and get its output and exit code. Each call starts a new shell with no ` +
      "terminal and no input, so pass options that avoid questions, and use cwd rather than cd. For a server or a " +
      "watcher set background: what & starts ends with the call. Long output is cut in the middle. " +
      "Plain commands need approval less often than inline scripts. To read, search or change files, use the other tools.",
    schema: z.object({
      command: z.string().min(1),
      cwd: z.string().describe("The folder to run in, by default the workspace.").optional(),
      timeout: timeoutArgument,
      background: z
        .boolean()
        .optional()
        .describe("Keep it running, with no default timeout, and get an id for command_output and kill_process."),
      ...sandboxArguments(environment.hasSandbox),
    }),
    prepare({ command, cwd, timeout, background }) {
      if (shell.sizeOf(command) > shell.maxCommandSize) {
        throw new Error(`The command is too long: ${shell.maxCommandSize} characters at most. Put it in a file.`);
      }
      const folder = environment.workspace.locate(cwd);
      return {
        isCommand: environment.hasSandbox,
        async apply(permit) {
          if (!permit.place && !statSync(folder, { throwIfNoEntry: false })?.isDirectory())
            throw new Error(`${folder} is not a folder.`);
          const program = findProgram(shell, process.env.PATH);
          const launch = { shell, program, args: shell.argumentsFor(permit.verdict.inCopy ?? command), folder };
          if (background) return environment.jobs.start(launch, permit, timeout);
          return runToEnd(launch, permit, timeout);
        },
      };
    },
  });
}

const USUAL_WAIT_SECONDS = 60;
const MAX_WAIT_SECONDS = 600;
const POLL_MS = 100;
const JOB_ID = z.object({ id: z.string().describe("The job's id, as execute_command gave it.") });

export function commandOutput(environment: ToolEnvironment): Tool {
  return defineTool({
    name: "command_output",
    description:
      "Get what a background job has printed since you last looked, and whether it still runs. Wait here, not with sleep.",
    schema: JOB_ID.extend({
      wait: z.number().min(0).max(MAX_WAIT_SECONDS).optional().describe("Wait up to this many seconds for its end."),
      for_text: z.string().min(1).optional().describe("Stop waiting once it prints this."),
      for_port: z.number().min(1).max(65_535).optional().describe("Stop waiting once this port is open."),
    }),
    traits: { harmless: true },
    prepare: ({ id, for_text: text, for_port: port, wait = text || port ? USUAL_WAIT_SECONDS : 0 }) => ({
      async apply({ signal }) {
        const [job, deadline] = [environment.jobs.get(id), performance.now() + wait * 1000];
        const isReady = async (): Promise<boolean> =>
          (text !== undefined && job.hasPrinted(text)) || (port !== undefined && job.isListening(port));
        while (job.isRunning && !signal.aborted && !(await isReady())) {
          if (performance.now() < deadline) await atMost(POLL_MS, job.ended);
          else return job.report("done", ...(wait > 0 ? [`[The wait of ${wait} seconds ran out.]`] : []));
        }
        return job.report(signal.aborted ? "cancelled" : "done");
      },
    }),
  });
}

export function killProcess(environment: ToolEnvironment): Tool {
  return defineTool({
    name: "kill_process",
    description: "End a background job of this conversation, with all that it started. It ends no other process.",
    schema: JOB_ID,
    traits: { harmless: true },
    prepare({ id }) {
      const job = environment.jobs.get(id);
      return { apply: () => job.kill().then(() => job.report()) };
    },
  });
}
