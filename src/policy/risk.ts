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

/** The most that a call of this tool has, but for secrets and writes outside the workspace. */
export function usualRisk(pattern: string): Risk {
  const name = pattern.toLowerCase().replace(/^acp_/, "");
  if (/^(read_file|list_files|glob|grep|web_fetch|crawl|scrape_page)$/.test(name)) return "medium";
  // An MCP server's hint may have raised the risk of any other tool.
  return /^((write|edit|delete|move|copy)_file|apply_patch)$/.test(name) ? "high" : "critical";
}
