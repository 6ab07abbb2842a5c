import { createHash } from "node:crypto";
import type { McpServer } from "../../config/mcp-servers";
import type { ToolTraits } from "../../policy/effects";
import { toolRisk } from "../../policy/risk";
import type { ListedTool } from "./connection";

/** What every model provider takes, and a rule can spell. */
const VALID_NAME = /^[\w-]{1,64}$/;

/** A name that has to change gets a hash, so that it depends on no other tool and keeps its grants. */
export function toolName(server: string, tool: string): string {
  const name = `${server}_${tool}`;
  if (VALID_NAME.test(name)) return name;
  const hash = createHash("sha256").update(tool).digest("hex").slice(0, 8);
  return `${name.replace(/[^\w-]/g, "_").slice(0, 55)}_${hash}`;
}

/** Hints are only what the server claims. Left out, they mean that a tool may write and reaches other systems. */
export function traitsOf({ name: app, trusted }: McpServer, { name, annotations: hints }: ListedTool): ToolTraits {
  if (hints?.destructiveHint && !hints.readOnlyHint) return { app, risk: "critical" };
  if (!trusted || !hints?.readOnlyHint) return { app, risk: toolRisk(name.toLowerCase()) };
  return hints.openWorldHint === false ? { app, risk: "low", harmless: true } : { app, risk: "medium" };
}
