import type { DefinitionNode } from "graphql/language/ast";
import { Kind } from "graphql/language/kinds";
import type * as Parser from "graphql/language/parser";
import { orUndefined } from "../../../base/errors";
import { isUnknown } from "../../../policy/words";

const MAX_TOKENS = 2000;
const CONVERSING = new Set([
  "addComment",
  "addDiscussionComment",
  "addPullRequestReviewComment",
  "addPullRequestReviewThread",
  "addPullRequestReviewThreadReply",
  "addReaction",
  "removeReaction",
  "resolveReviewThread",
  "unresolveReviewThread",
]);

/** The client fills in a file for `@`, and for a placeholder the branch's name, which may hold any syntax. */
function isLiteral(field: string): boolean {
  return !isUnknown(field) && !/^query=@|\{branch\}|:branch\b/.test(field);
}

/** For a field such as `query={ viewer { login } }`. */
export function onlyAsks(field: string): boolean {
  return isLiteral(field) && !/mutation|subscription/i.test(field);
}

/** Whether all that this field's document does is to comment, reply, react or resolve a thread. */
export function onlyConverses(field: string): boolean {
  if (!field.startsWith("query=") || !isLiteral(field)) return false;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- few lines need it, and each start would pay for it
  const { parse } = require("graphql/language/parser") as typeof Parser;
  const query = field.slice("query=".length);
  return orUndefined(() => parse(query, { maxTokens: MAX_TOKENS }).definitions.every(converses)) ?? false;
}

function converses(definition: DefinitionNode): boolean {
  return (
    definition.kind === Kind.OPERATION_DEFINITION &&
    definition.selectionSet.selections.every((each) => each.kind === Kind.FIELD && CONVERSING.has(each.name.value))
  );
}
