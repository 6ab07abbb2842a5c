import { SPLIT, WILDCARD, withDigits } from "../../../policy/words";

const OWN_REPOSITORY = /\{(owner|repo)\}|:(owner|repo|id|fullpath)\b/g;
const IN_REPOSITORY = /^\/?repos\/[\w.{}-]+\/[\w.{}-]+\//;
const THREAD = /^(\/?(?:repos\/[^/]+|projects)\/[^/]+)(\/(?:issues|pulls|merge_requests)\/.*)$/s;
/** A final id stays as it is: `pulls/*` would also cover `pulls/1/merge`. */
const INNER_ID = /(?<=\/(?:issues|pulls|merge_requests|comments|reviews|notes)\/)\d+(?=\/[a-z])/g;

/** Whether the server gets this very path: nothing in it climbs, ends the path early, or is decoded or filled in. */
export function isPlainEndpoint(endpoint: string): boolean {
  return !/[^\w./-]|\.\./.test(withDigits(endpoint.replace(OWN_REPOSITORY, "a")));
}

/** Whatever is computed after this start, it is one word, no option, and a path on the forge. */
export function startsInRepository(endpoint: string): boolean {
  return IN_REPOSITORY.test(endpoint) && !endpoint.includes(SPLIT);
}

/** The same endpoint for any issue, pull request or comment of its repository. */
export function withAnyIds(endpoint: string): string {
  const [, repository, rest = ""] = THREAD.exec(endpoint) ?? [];
  return repository === undefined ? endpoint : repository + withDigits(rest).replace(INNER_ID, WILDCARD);
}
