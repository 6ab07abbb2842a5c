// Each provider's options for an effort. Which of them a model takes is known only in part, so each function gives
// several, the best first, and the next is tried when one is refused.
import type { JSONObject } from "@ai-sdk/provider";
import type { Effort } from "./model";

export interface Reasoning {
  readonly options: JSONObject;
  /** The effort that these options ask for. Left out, the model chooses. */
  readonly effort?: Effort;
}

/** For models that take a number of tokens. Gemini 2.5 Flash takes at most 24,576. */
const BUDGETS = { off: 0, low: 2048, medium: 8192, high: 24_000 };

/** A model that cannot stop thinking should think little. */
function nearest(effort: Effort | undefined): (Effort | undefined)[] {
  if (effort === undefined) return [undefined];
  return effort === "off" ? ["off", "low", undefined] : [effort, undefined];
}

export function anthropicReasoning(id: string, effort: Effort | undefined): Reasoning[] {
  const [, major, minor = "0"] = /claude-(?:[a-z]+-)?(\d+)(?:[-.](\d)(?!\d))?/.exec(id) ?? [];
  const version = Number(`${major}.${minor}`);
  const thinking = { type: "adaptive", display: "summarized" };
  // From version 5 they think unasked, but show nothing of it.
  if (effort === undefined) return version >= 5 ? [{ options: { thinking } }] : [];
  // Where thinking cannot be disabled, the client leaves that out.
  if (effort === "off")
    return [{ effort, options: version >= 5 ? { thinking: { type: "disabled" }, effort: "low" } : {} }];
  if (version >= 4.6) return [{ effort, options: { thinking, effort } }];
  return version < 3.7 ? [] : [{ effort, options: { thinking: { type: "enabled", budgetTokens: BUDGETS[effort] } } }];
}

/** The client leaves these out for a model that does not reason. Only a verified organisation gets summaries. */
export function openAiReasoning(id: string, wanted: Effort | undefined): Reasoning[] {
  // For the others the client would drop "none" unsaid, which means "medium".
  const canStop = /^gpt-(5\.\d|6-sol$|6-luna$|6\.1-terra$)/.test(id);
  return compatibleReasoning(wanted)
    .filter(({ effort }) => effort !== "off" || canStop)
    .flatMap((plain) => [{ ...plain, options: { ...plain.options, reasoningSummary: "auto" } }, plain]);
}

export function googleReasoning(id: string, wanted: Effort | undefined): Reasoning[] {
  if (!/gemini-(?!1|2\.0)/.test(id)) return [];
  const amount = (effort: Effort): JSONObject =>
    id.includes("gemini-2.5")
      ? { thinkingBudget: BUDGETS[effort] }
      : { thinkingLevel: effort === "off" ? "minimal" : effort };
  return nearest(wanted).map((effort) => ({
    effort,
    options: { thinkingConfig: { includeThoughts: effort !== "off", ...(effort && amount(effort)) } },
  }));
}

export function compatibleReasoning(wanted: Effort | undefined): Reasoning[] {
  return nearest(wanted).map((effort) => ({
    effort,
    options: effort ? { reasoningEffort: effort === "off" ? "none" : effort } : {},
  }));
}
