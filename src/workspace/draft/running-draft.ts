import { existsSync } from "node:fs";
import { devNull } from "node:os";
import path from "node:path";
import { realPathOf } from "../../base/files";
import type { Ending } from "../../processes/ending";
import type { CommandRun } from "../../processes/supervise";
import type { Probe } from "../../sandbox/probe";
import { withGitSettings } from "../../sandbox/git";
import type { Sandbox } from "../../sandbox/sandbox";
import type { AgentView } from "../../sandbox/view";
import type { Area } from "./confined";
import { areaOf, type StoredDraft } from "./stored-draft";

/** A command outside the sandbox runs no hook or monitor that the draft's repositories name. */
const HOST_GIT_SETTINGS = { "core.hooksPath": devNull, "core.fsmonitor": "false", "safe.bareRepository": "explicit" };

export interface RunOptions {
  /** As the user spells them. */
  readonly roots: readonly string[];
  readonly home: string;
  readonly store: string;
  readonly maxWrittenBytes?: number;
  readonly agent?: AgentView;
}

export interface DraftOptions extends RunOptions {
  /** Overlays are taken to work unless it is given. */
  readonly probeSandbox?: () => Promise<Probe>;
  /** Its run's, which a reopened run knows only once it is read. */
  readonly title?: () => string;
}

/** A draft in which commands can run: `MountedDraft` with overlays, and `CopiedDraft` without. */
export interface RunningDraft {
  /** The trees as commands see them, and the folder for their temporary files. */
  readonly areas: readonly Area[];
  readonly temporary: Area;
  readonly sandbox: Sandbox | undefined;
  readonly isRunning: boolean;
  /** How many commands outside the sandbox are using its files. */
  readonly hostCommands: number;
  /** Runs a command that stays in the draft. Its folder is named as in the workspace. */
  run(command: CommandRun): Promise<Ending>;
  /**
   * Runs a command with the host's network, home folder and variables, but on the draft's files. `programs` are the
   * names that it was judged to start, and `isOwn` tells the run's temporary files from the host's.
   */
  runOnHost(command: CommandRun, programs: readonly string[], isOwn: (file: string) => boolean): Promise<Ending>;
  /** What a command in the sandbox starts with. */
  sandboxVariables(): NodeJS.ProcessEnv;
  /** How to start a program of Assent's own which searches a folder of the draft, and must not be led out of it. */
  searching(program: string, folder: string): { words: string[]; startsIn: string };
  /** Keeps out what the person has made in the workspace since. */
  maskNewFiles?(): void;
  /** Gives each hidden file that the draft has a link for something to lead to. */
  layStandIns(): void;
  /** Ends the sandbox. Resolves once the draft can be started again. */
  stop(): Promise<void>;
}

/** The variables of a command outside the sandbox, which was judged to start these programs. */
export function hostVariables(stored: StoredDraft, programs: readonly string[]): NodeJS.ProcessEnv {
  // The draft could have put its own `gh` into an active virtual environment.
  const isSafe = (folder: string): boolean =>
    !areaOf(stored.areas, realPathOf(folder) ?? folder) ||
    programs.some((name) => [name, `${name}.exe`].some((each) => existsSync(path.join(folder, each))));
  const variables = Object.entries(process.env).map(([name, value]) => [
    name,
    /^PATH$/i.test(name) ? value?.split(path.delimiter).filter(isSafe).join(path.delimiter) : value,
  ]);
  return withGitSettings(Object.fromEntries(variables) as NodeJS.ProcessEnv, Object.entries(HOST_GIT_SETTINGS));
}
