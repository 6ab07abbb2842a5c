import * as z from "zod";
import { SandboxUnstarted, type ContainedResult, type Operation, type Permit } from "../../gate/action";
import { CallEnded, textContent } from "../../gate/outcome";
import { messageOf } from "../../base/errors";
import { oneLine } from "../../base/text";
import { mountProblemIn } from "../../sandbox/bubblewrap/mounts";
import type { Overlay } from "../../sandbox/spec";
import type { Sandbox } from "../../sandbox/sandbox";
import type { ToolEnvironment } from "../define";
import { runForOutput, type Launch, type Output } from "./foreground";
import { findProgram } from "../../processes/shells";

const MAX_NAMED_OUTPUT = 10;
const WAY_OUT = "call it again with uncontained: true to ask to run it outside";
const SIGNS: readonly (readonly [RegExp, string])[] = [
  [
    /ENETUNREACH|EAI_AGAIN|ENOTFOUND|ECONNREFUSED|network is unreachable|(not|n't|unable to) (resolve|connect)|name resolution|connection refused|dns error/i,
    "It has no network, and reaches no server or socket of this machine.",
  ],
  [/EROFS|read-only file system/i, "Only the workspace can be written there, and not its .git folder."],
  [
    /EACCES|EBUSY|permission denied|resource busy/i,
    "Secret and restricted files cannot be read, moved or deleted there.",
  ],
  [/not a git repository/i, "A repository above the workspace folder is not visible there."],
  [/ENOSPC|no space left/i, "Its temporary folders hold 1 GiB each."],
];
const IN_GENERAL =
  "It has no network, no secret files or variables, and no files but the workspace and installed tools.";

const uncontained = z
  .boolean()
  .optional()
  .describe("Ask to run it outside the sandbox. Only for what needs the network, secrets or files elsewhere.");

/** The argument is offered only where there is a sandbox. The tools do not read it: the checker does. */
export function sandboxArguments({ sandbox }: ToolEnvironment): Record<never, never> {
  return sandbox ? { uncontained } : {};
}

/** What lets a call run contained; nothing where there is no sandbox, or none for this workspace. */
export function containing(
  { sandbox: own, workspace }: ToolEnvironment,
  launch: () => Launch,
  timeout: number | undefined,
): Pick<Operation, "contain" | "hasOutputAt"> {
  if (!own || mountProblemIn(workspace.roots)) return {};
  return {
    hasOutputAt: (path) => own.hasOutputAt(path),
    async contain(permit, withOutput): Promise<ContainedResult> {
      permit.signal.throwIfAborted();
      const { sandbox, layers } = own.open();
      const { output, held, ...changes } = await layers.capture(
        { call: permit.id, withOutput, isHidden: permit.isHidden },
        (overlays) => runContained(sandbox, overlays, launch(), permit, timeout),
      );
      return { ...changes, content: [output, ...textContent(...outputNote(held), ...failureNote(output))] };
    },
  };
}

async function runContained(
  sandbox: Sandbox,
  overlays: readonly Overlay[],
  { shell, program, args, input, folder }: Launch,
  permit: Permit,
  timeout: number | undefined,
): Promise<{ output: Output; existed: (path: string) => boolean }> {
  const bash = findProgram(shell, process.env.PATH);
  const started = await sandbox.prepare([program, ...args], folder, overlays, permit).catch((error: unknown) => {
    throw new SandboxUnstarted(`${messageOf(error)}.`);
  });
  const { size, variables, existed } = started;
  const dropped = (output: Output): Error => {
    const excess = size.signal.aborted ? `${String(size.signal.reason)}. ` : "";
    const note = `[${excess}It ran in the sandbox, and what it wrote was discarded.]`;
    return new CallEnded(note, {
      status: permit.signal.aborted ? "cancelled" : "failed",
      content: [output, ...textContent(note)],
    });
  };
  try {
    const launch = { shell, program: bash, args: started.args, input, folder, contained: { variables } };
    const signal = AbortSignal.any([permit.signal, size.signal]);
    const output = await runForOutput(launch, permit, timeout, signal);
    if (output.ending.kind !== "exited") throw dropped(output);
    const failure = started.failureIn(output.text);
    if (failure)
      throw failure === "no folder" ? new Error(`${folder} is not a folder.`) : new SandboxUnstarted(output.text);
    await size.check();
    if (size.signal.aborted) throw dropped(output);
    return { output, existed };
  } finally {
    started.close();
  }
}

function outputNote(output: readonly string[]): string[] {
  if (output.length === 0) return [];
  const named = output.slice(0, MAX_NAMED_OUTPUT).map((path) => oneLine(path, 200));
  const more = output.length > named.length ? ` and ${output.length - named.length} more` : "";
  return [
    `[Git-ignored output stays in the sandbox: ${named.join(", ")}${more}. Later contained commands see it, but the ` +
      "file tools and the user do not. keep_output asks to bring it into the workspace.]",
  ];
}

function failureNote({ text, ending }: Output): string[] {
  const causes = SIGNS.filter(([sign]) => sign.test(text)).map(([, cause]) => cause);
  // A pipe into `tail`, or a test that skips itself, hides the failure from the exit code.
  if (ending.kind === "exited" && ending.code === 0 && causes.length === 0) return [];
  return [`[It ran in the sandbox. ${causes.join(" ") || IN_GENERAL} If that changed its result, ${WAY_OUT}.]`];
}
