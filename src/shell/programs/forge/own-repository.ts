import { withDigits } from "../../../policy/words";
import type { Call } from "../../call";

/** Beside those of the table, options that only say what a pull request, an issue or a comment holds. */
const DESCRIBING =
  /^(-[adlmry]|--(draft|ready|undo|yes|edit-last|no-editor|(add|remove)-(assignee|reviewer)|unlabel|(source|target)-branch))$/;
/** With these, glab also pushes. */
const FILLING = /^(-f|--fill(-first|-verbose)?)$/;
const ADDRESS = /^(?:[a-z+]+:\/\/)?(?:[^/@]+@)?([^/:]+)(?::\d+(?=\/))?[:/](.+?)(?:\.git)?\/?$/;
const THREAD = /^https:\/\/(.+?)(?:\/-)?\/(?:pull|issues|merge_requests)\/\d+$/;
const COMMENTS = /^\/?repos\/([^/]+\/[^/]+)\/(?:issues|pulls)\/\d+\/comments(?:\/\d+\/replies)?$/;

/** Puts a command that creates, edits or comments in `@pull-request`, if it is about the workspace's own repository. */
export function judgeConversing(call: Call): void {
  const isPlain = call.parsed.options.every(
    ({ role, name }) => role !== "unlisted" || DESCRIBING.test(name) || (FILLING.test(name) && !isGitLab(call)),
  );
  const threads = call.operands.filter((word) => /\/\/|.#\d/.test(word)).map((word) => THREAD.exec(word)?.[1] ?? "");
  if (isPlain) joinIfOwn(call, threads);
}

/** The same for a POST to the API. */
export function judgeComment(call: Call, endpoint: string): void {
  const repository = COMMENTS.exec(withDigits(endpoint))?.[1];
  if (repository !== undefined) joinIfOwn(call, repository === "{owner}/{repo}" ? [] : [repository]);
}

export function isGitLab({ words }: Call): boolean {
  return /glab[^/\\]*$/i.test(words[0]!);
}

function joinIfOwn(call: Call, named: readonly string[]): void {
  const refs = call.findings.refsAt(call.folder);
  if (!refs) return;
  const own = refs.addresses.flatMap((address) => ADDRESS.exec(address.toLowerCase())?.slice(1).join("/") ?? []);
  const host = isGitLab(call) ? "gitlab.com" : "github.com";
  const isOwn = (name: string): boolean => own.includes(name) || own.includes(`${host}/${name}`);
  if ([...named, ...call.values("-R --repo")].every((name) => isOwn(name.toLowerCase().replace(/^https:\/\//, ""))))
    call.power = "@pull-request";
}
