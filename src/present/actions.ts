import path from "node:path";
import { isSamePath } from "../base/files";
import { groupBy } from "../base/records";
import { oneLine, plural } from "../base/text";
import { LOSSES, STATES, verbOf } from "../gate/gravity";
import { displayOf } from "../gate/tool-display";
import { isFile, type Effect } from "../policy/effects";
import type { FileVerb, Reason } from "../policy/verdict";
import type { FileChange } from "../workspace/change-set";

export type Namer = (file: string) => string;

/** One thing that a call does. Where that is done to a file, `words` follow the verb. */
export interface Phrase {
  readonly verb?: FileVerb;
  readonly words: string;
}

/** What needs consent, such as "edits .env (a secret file)", each once. */
export function reasonPhrases(reasons: readonly Reason[]): Phrase[] {
  const phrases = reasons.map(({ verb, action, target = action, because, routine }) => ({
    verb,
    words: routine ? target : `${target} (${because})`,
  }));
  return [...new Map(phrases.map((phrase) => [phraseText(phrase), phrase])).values()];
}

export function filePhrase(change: FileChange, nameOf: Namer): Phrase {
  const [verb, name] = [verbOf(change), nameOf(change.path)];
  if (change.movedFrom === undefined) return { verb, words: name };
  const from = nameOf(change.movedFrom);
  return { verb, words: verb === "moves" ? `${from} to ${name}` : `${name} (moved from ${from})` };
}

export function effectText(effect: Effect, nameOf: Namer = String): string {
  if (isFile(effect))
    return `${effect.namesOnly ? "list" : effect.kind}s ${effect.label ?? nameOf(path.normalize(effect.path.real))}`;
  if (effect.kind === "run") return `runs ${effect.bareWords[0]}`;
  if (effect.kind === "tool") return `uses the tool ${effect.name}`;
  return effect.kind === "opaque"
    ? effect.why
    : `${effect.kind === "send" ? "sends to" : "fetches from"} ${effect.host}`;
}

export function phraseText({ verb, words }: Phrase): string {
  return verb ? `${verb} ${words}` : words;
}

/** Says each verb once, as in "edits a, b and c", and counts what is past `max`. */
export function grouped(phrases: readonly Phrase[], max = Infinity, maxWords = 4096): string[] {
  const groups = groupBy(phrases.slice(0, max), (phrase) => phrase.verb ?? phrase);
  const texts = [...groups].map(([key, group]) => {
    const all = group.map(({ words }) => oneLine(words, maxWords));
    const words = all.length === 1 ? all[0]! : `${all.slice(0, -1).join(", ")} and ${all.at(-1)}`;
    return typeof key === "string" ? `${key} ${words}` : words;
  });
  const rest = phrases.slice(max);
  return rest.length > 0 ? [...texts, `and ${rest.length} more${lossesIn(rest.map(({ verb }) => verb))}`] : texts;
}

/** Such as "5 files (2 deleted, 1 overwritten)". */
export function countOf(files: readonly FileChange[]): string {
  return plural(files.length, "file") + lossesOf(files);
}

/** Such as " (2 deleted)", or nothing. */
export function lossesOf(files: readonly FileChange[]): string {
  return lossesIn(files.map(verbOf));
}

function lossesIn(verbs: readonly (FileVerb | undefined)[]): string {
  const losses = LOSSES.flatMap((loss) => {
    const count = verbs.filter((verb) => verb === loss).length;
    return count > 0 ? `${count} ${STATES[loss]}` : [];
  });
  return losses.length > 0 ? ` (${losses.join(", ")})` : "";
}

/** Such as "SECURITY.md (deleted)", for a list. */
export function fileLabel(change: FileChange, nameOf: Namer, withState = true): string {
  const { movedFrom, note } = change;
  const state = withState && verbOf(change) !== "moves" && STATES[verbOf(change)];
  const origin = withState && movedFrom !== undefined && `moved from ${nameOf(movedFrom)}`;
  const notes = [state, origin, note].filter(Boolean);
  return nameOf(change.path) + (notes.length > 0 ? ` (${notes.join(", ")})` : "");
}

/** Relative where it is below `root`. By its spelling alone: `link/..` need not be the root. */
export function shortPath(file: string, root: string | undefined, sep = path.sep): string {
  const below =
    root !== undefined && isSamePath(file.slice(0, root.length + 1), root + sep, sep)
      ? file.slice(root.length + 1)
      : "";
  return /^(?!~([/\\]|$))[^/\\]/.test(below) ? below : file;
}

/** Other vendors' agents spell every path in full, which pushes the file's name out of a row. */
export function shortSubject({ tool, subject }: { tool: string; subject: string }, root: string | undefined): string {
  return displayOf(tool).kind === "command" ? subject : shortPath(subject, root);
}
