export const RISKS = ["low", "medium", "high", "critical"] as const;

export type Risk = (typeof RISKS)[number];

const TOOL_RISKS: ReadonlyMap<string, Risk> = new Map([
  ["execute_command", "critical"],
  ["execute_code", "critical"],
  ["kill_process", "critical"],
  ["evaluate", "medium"],
  ["crawl", "medium"],
  ["scrape_page", "medium"],
]);

/** The risk of a tool that is known by its name alone. */
export function toolRisk(name: string): Risk {
  return TOOL_RISKS.get(name) ?? "high";
}

export function exceeds(risk: Risk, limit: Risk): boolean {
  return RISKS.indexOf(risk) > RISKS.indexOf(limit);
}
