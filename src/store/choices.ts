import path from "node:path";
import { JsonFile, type Format } from "./json-file";
import { workspaceStore } from "./locations";

/** What this user chose for one workspace folder. */
export interface Choices {
  /** Personal allow rules. */
  readonly grants: readonly string[];
  /** Entries of workspace files, as `setting: value`, and what the user said to each. */
  readonly accepted: readonly string[];
  readonly declined: readonly string[];
  /** Script definitions that the agent changed, and that nobody has reviewed since. */
  readonly changedScripts?: readonly string[];
  /** The last mode, and the configured default at that time: a new default takes over. */
  readonly mode?: { readonly chosen: string; readonly over: string };
}

const FORMAT: Format<Choices> = {
  version: 1,
  empty: { grants: [], accepted: [], declined: [] },
  fits: ({ grants, accepted, declined, changedScripts = [], mode }) =>
    (!mode || typeof (mode as Choices["mode"])!.chosen === "string") &&
    [grants, accepted, declined, changedScripts].every(
      (list) => Array.isArray(list) && list.every((item) => typeof item === "string"),
    ),
};

export function choicesFile(store: string, root: string): JsonFile<Choices> {
  return new JsonFile(path.join(workspaceStore(store, root), "choices.json"), FORMAT);
}
