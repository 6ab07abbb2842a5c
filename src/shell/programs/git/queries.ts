import { askGit, hasIndex } from "../../../paths/repository";
import { repositoryTop } from "../../../paths/resolver";
import type { Call } from "../../call";

/** What asking git costs, beside analysing a command. */
export const GIT_STEPS = 200;

export interface Repository {
  readonly top: string;
  /** The names that git prints when run in `folder`, or at the top; `undefined` where it fails. */
  readonly ask: (words: readonly string[], folder?: string) => string[] | undefined;
}

/**
 * The repository that a call works in, unless it has never held a file. For a draft it is the real one, since a draft's
 * git settings are untrusted, and whatever is secret in its index or stashes came from there.
 */
export function repositoryOf({ folder, findings }: Call): Repository | undefined {
  const top = folder && repositoryTop(folder.real, findings.resolver);
  const { host } = findings.resolver;
  if (top === undefined || repositoryTop(top, host) !== top || !hasIndex(top, host)) return undefined;
  return {
    top,
    ask(words, from = top) {
      findings.spend(GIT_STEPS);
      return askGit(from, words);
    },
  };
}
