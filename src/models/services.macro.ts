// A macro: the price list is slow to load, so the build copies out the little that a first request needs.
import { findProvider, type MatchLogic } from "@pydantic/genai-prices";

export interface Service {
  /** Its name in the price list. */
  readonly id: string;
  /** A pattern for its own address. */
  readonly origin: string;
  /** Input and output together, in tokens, by model name. */
  readonly windows: Readonly<Record<string, number>>;
}

/** Those where the address and a model's name settle the price. Elsewhere a subscription or a deployment may. */
const IDS = [
  ...["anthropic", "openai", "google", "openrouter", "deepseek", "groq"],
  ...["mistral", "x-ai", "together", "fireworks", "cerebras"],
];

function namesIn(match: MatchLogic): string[] {
  if ("or" in match) return match.or.flatMap(namesIn);
  if ("equals" in match) return [match.equals];
  return "starts_with" in match ? [match.starts_with] : [];
}

export const SERVICES: readonly Service[] = IDS.map((id) => {
  const { api_pattern, models } = findProvider({ providerId: id })!;
  const windows = models.flatMap(({ id, match, context_window }) =>
    context_window ? [id, ...namesIn(match)].map((name) => [name.toLowerCase(), context_window] as const) : [],
  );
  // The first that matches counts.
  return { id, origin: `^(?:${api_pattern})$`, windows: Object.fromEntries(windows.reverse()) };
});
