import { Project } from "../engine/project";
import { modelFromVariables } from "../engine/model-from-variables";
import type { Model } from "../models/model";
import { messageOf } from "../base/errors";
import { nobody } from "../approvers/combinations";
import { TerminalApprover } from "../approvers/terminal";
import { Terminal } from "../approvers/terminal-io";
import { utf8Documents } from "../workspace/documents";
import type { Approver } from "../gate/approver";
import { findRipgrep } from "../tools/search/find-ripgrep";
import { EXIT, failure } from "./exit";
import { COMMAND_LINE, type Flags } from "./flags";
import { tolerateClosedPipe } from "./print";
import { requireLoaded, workspaceOf } from "./workspace";

export interface OpenProject {
  readonly project: Project;
  readonly terminal: Terminal;
  readonly root: string;
}

interface OpenOptions {
  readonly mayBeBroken?: boolean;
  readonly takesFollowUps?: boolean;
  readonly terminal?: Terminal;
  /** Answers in place of the usual prompt and of any backend. */
  readonly approver?: Approver;
}

/** The engine for the workspace around the current folder. Throws where its configuration does not load. */
export function open(
  flags: Flags,
  { mayBeBroken, takesFollowUps, terminal = new Terminal(), approver }: OpenOptions = {},
): OpenProject {
  for (const stream of [process.stdout, process.stderr]) tolerateClosedPipe(stream);
  const location = workspaceOf(flags);
  const { roots, settings, surface } = location;
  const root = roots[0]!;
  const project: Project = new Project(
    {
      roots,
      settings,
      surface,
      documents: utf8Documents,
      approver: approver ?? approverFor(flags, terminal, root),
      isDirect: approver !== undefined,
      ripgrep: findRipgrep(),
      notify: (message, link) => terminal.say(link === undefined ? message : `${message} ${link}`),
      takesFollowUps,
      dryRun: flags.dryRun,
      model: async (name) => modelOf(project, name),
    },
    location,
  );
  if (!mayBeBroken) requireLoaded(project.config);
  return { project, terminal, root };
}

/** Who answers at this front end. */
function approverFor({ daemon }: Flags, terminal: Terminal, root: string): Approver {
  if (terminal.isInteractive && !daemon) return new TerminalApprover(terminal, root);
  return nobody((message) => terminal.say(["yellow", message]));
}

/** Whether to go ahead with what was just shown. */
export async function confirmed(terminal: Terminal, question: string, yes: boolean | undefined): Promise<boolean> {
  if (yes) return true;
  requireInteractive(terminal);
  if (await terminal.confirm(question)) return true;
  terminal.say("Nothing was changed.");
  return false;
}

export function requireInteractive(terminal: Terminal): void {
  if (!terminal.isInteractive) throw failure("Nothing was changed. Add --yes to go ahead.", EXIT.unanswered);
}

/** The model of this name, or else the configured one. */
export function modelOf({ config }: Project, name?: string): Promise<Model> {
  return modelFromVariables(config, COMMAND_LINE, name).catch((error: unknown) => {
    throw failure(`${messageOf(error)}\nChoose with --model and --base-url, or in ~/.assent/config.yaml.`);
  });
}
