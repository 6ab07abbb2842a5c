import type { Family } from "./families";
import type { Risk } from "./risk";
import type { Variables } from "./secret-text";

/** An absolute path with `/` between its names; on Windows it starts with the drive, as in `C:/work`. */
export interface FilePath {
  /** As the call wrote it, with `~`, `.` and `..` worked out. */
  readonly spelled: string;
  /** Where it leads once links are followed. */
  readonly real: string;
}

interface Located {
  /** The part of the command line that has this effect. */
  readonly part?: string;
}

export interface FileEffect extends Located {
  readonly kind: "read" | "write" | "delete";
  readonly path: FilePath;
  /** Only names and metadata are read. Listing a secret file is not reading it. */
  readonly namesOnly?: boolean;
  /** Nothing is at the path yet. */
  readonly isNew?: boolean;
  /** The path is a folder. */
  readonly folder?: boolean;
  /** The call did not name this file: a glob or a walk through a folder reaches it. */
  readonly swept?: boolean;
  /** All below the folder is meant too, and it holds this many files. */
  readonly tree?: boolean;
  readonly files?: number;
  /** How the text that a command puts in the file's place seems to leave some out: "drops 80% of". */
  readonly omission?: string;
  /** What to call it, where the path would not say: "the environment variable TOKEN". */
  readonly label?: string;
}

export interface NetworkEffect extends Located {
  readonly kind: "fetch" | "send";
  /** Lower case, with the port where that is not the scheme's own. */
  readonly host: string;
  /** The program goes on to whichever host the answer names. */
  readonly followsRedirects?: boolean;
  /** It downloads from a registry that the user's own tools are set up for. */
  readonly family?: "@packages";
}

/**
 * What a program needs of the host. `system` is services, devices, the desktop and other users' rights. Three kinds of
 * `network` need no credentials in the sandbox: `packages` from a registry, the `web`, and git's way to a `remote`.
 */
export type HostNeed = "network" | "packages" | "web" | "remote" | "repository" | "containers" | "processes" | "system";

export interface RunEffect extends Located {
  readonly kind: "run";
  /** What allowing rules must match: variables as `NAME=value`, then the program and its arguments. */
  readonly words: readonly string[];
  /** What restricting rules match: the program's bare name, then its arguments. */
  readonly bareWords: readonly string[];
  readonly folder: FilePath;
  /** The call's other effects say all that this program does. */
  readonly understood: boolean;
  readonly family?: Family;
  /** How many of `words` name its power, such as 2 for `git push`. Without it, only the exact line can be granted. */
  readonly grantLength?: number;
  /** How many of `words` say which machine it logs in to, and how. */
  readonly loginLength?: number;
  /** The index of a `-C` that, with the next word, only names the workspace folder. */
  readonly ownFolderAt?: number;
  /** What a grant has in the place of some of those words, with `WILDCARD` for a part that varies, such as an id. */
  readonly grantPatterns?: readonly (readonly [word: string, pattern: string])[];
  /** Words that a rule must spell out, because no `*` covers them. */
  readonly destructive?: readonly string[];
  /** The indexes of words that a rule must name in their place: a further power, a package, an outside path. */
  readonly pinned?: readonly number[];
  /** A grant names all of its words and ends in no `*`: it may be a rehearsal, or it was given no subcommand. */
  readonly closed?: boolean;
  /** Why a program that is usually understood is not: "with the option -z, which Assent does not know". */
  readonly doubt?: string;
  readonly needs?: HostNeed;
  /** What the sandbox will ask the host to run for it, where that differs: `git fetch origin` for `git pull`. */
  readonly onHost?: RunEffect;
  /** Paths outside the workspace that its words name, and that it may open. */
  readonly outside?: readonly string[];
  /** It starts as a background job of the line, or it waits for or stops such a job. */
  readonly job?: "starts" | "ends";
}

/** A tool whose effects are not known, such as one of an MCP server. */
export interface ToolEffect extends Located, ToolTraits {
  readonly kind: "tool";
  readonly name: string;
  /** The built-in tool that it acts as, whose effects the call has too. */
  readonly actsAs?: string;
}

/** Where analysis ends. */
export interface OpaqueEffect extends Located {
  readonly kind: "opaque";
  /** Completes "The call …", as in "uses syntax whose effects Assent cannot tell". */
  readonly why: string;
  readonly needs?: HostNeed;
}

export type Effect = FileEffect | NetworkEffect | RunEffect | ToolEffect | OpaqueEffect;

/** What a contained command did to one path, which is absolute. */
export interface ChangedPath {
  readonly kind: "write" | "delete";
  readonly path: string;
}

export interface ToolCall {
  readonly tool: string;
  readonly args: Readonly<Record<string, unknown>>;
  readonly traits?: ToolTraits;
  /** Those of the other agent that makes the call, which may have moved its settings. Never given by the model. */
  readonly variables?: Variables;
  /** All that the call does, as a sandbox saw it. Never given by the model. */
  readonly changed?: readonly ChangedPath[];
  /** All that the call does, as the sandbox's proxy saw it. Never given by the model. */
  readonly observed?: readonly Effect[];
  /** A program in the draft's sandbox makes it by itself, so it cannot leave. Never given by the model. */
  readonly isConfined?: boolean;
  /** The built-in call that has the same effects. Given by whoever provides the tool, never by the model. */
  readonly actsAs?: (args: ToolCall["args"]) => Pick<ToolCall, "tool" | "args">;
}

/** Given by whoever provides a tool, never by the model. */
export interface ToolTraits {
  /** The MCP server or other app that it belongs to. */
  readonly app?: string;
  /** In place of the risk that its name has. */
  readonly risk?: Risk;
  /** It changes nothing and sends nothing, so it needs no approval, even in plan mode. */
  readonly harmless?: boolean;
  /** All that it does is ask the person, so nothing asks before it. */
  readonly asksItself?: boolean;
}

export function isFile(effect: Effect): effect is FileEffect {
  return effect.kind === "read" || effect.kind === "write" || effect.kind === "delete";
}

export function onlyLooks(effect: Effect): boolean {
  if (effect.kind === "tool") return effect.harmless === true;
  return effect.kind === "read" || effect.kind === "fetch" || (effect.kind === "run" && effect.understood);
}

export function runsUnknownCode(effect: Effect): boolean {
  return effect.kind === "opaque" || (effect.kind === "run" && !effect.understood);
}
