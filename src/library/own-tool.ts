import * as z from "zod";
import { unknownName } from "../config/names";
import type { ActionTool } from "../gate/tool";
import { messageOf } from "../base/errors";
import { RISKS } from "../policy/risk";
import { toolName } from "../policy/rule";
import { BUILT_IN_TOOLS } from "../policy/tool-names";
import { capped } from "../tools/capped";
import type { ToolDefinition } from "./api";

const KEYS = ["name", "description", "parameters", "app", "risk", "actsAs", "run"];

type Arguments = Record<string, unknown>;

/** A program's function as a tool. Throws where its definition is wrong. */
export function ownTool(definition: ToolDefinition<Arguments, unknown>): ActionTool {
  const problem = problemWith(definition);
  if (problem) throw new TypeError(`The tool ${JSON.stringify(definition.name)} cannot be added: ${problem}.`);
  const { name, description = name, parameters, app, risk } = definition;
  return {
    name,
    description,
    schema: schemaOf(name, parameters),
    // OpenAI refuses an object schema without properties.
    parameters: { type: "object", properties: {}, ...parameters },
    traits: { app, risk },
    actsAs: definition.actsAs?.bind(definition),
    prepare: (args) => ({
      async apply({ signal }) {
        const result = await definition.run(args, { signal });
        return capped(typeof result === "string" ? result : (JSON.stringify(result) ?? "Done."));
      },
    }),
  };
}

function problemWith(definition: ToolDefinition<Arguments, unknown>): string | undefined {
  const { name, risk } = definition;
  const unknown = Object.keys(definition).find((key) => !KEYS.includes(key));
  if (unknown !== undefined) return unknownName(unknown, "key", KEYS);
  if (typeof name !== "string" || !/^[\w-]{1,64}$/.test(name)) return "a name is up to 64 letters, digits, _ and -";
  // Policy goes by these names, and would judge another tool as if it were Assent's.
  if (BUILT_IN_TOOLS.includes(toolName(name)) || /^acp_/i.test(name))
    return "rules take that name for one of Assent's own tools. Choose another, and declare its effects with actsAs";
  if (risk !== undefined && !RISKS.includes(risk)) return unknownName(risk, "level", RISKS);
  return typeof definition.run === "function" ? undefined : "it needs a run function";
}

function schemaOf(name: string, parameters: object = {}): z.ZodType<Arguments> {
  try {
    return z.fromJSONSchema({ type: "object", ...parameters }) as z.ZodType<Arguments>;
  } catch (error) {
    throw new TypeError(`The parameters of ${name} cannot be checked: ${messageOf(error)}`, { cause: error });
  }
}
