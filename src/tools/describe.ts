import { toJSONSchema } from "zod";
import type { Tool } from "../gate/tool";

/** Checked on each call, with a clear error. A model seldom meets them, so they are not worth sending with each request. */
const UNSAID = ["$schema", "minLength", "maxLength", "minimum", "exclusiveMinimum"];

/** A tool as the model is told of it. */
export function describeTool({ name, description, schema, parameters }: Tool): {
  name: string;
  description: string;
  parameters: object;
} {
  return { name, description, parameters: parameters ?? parametersOf(schema) };
}

function parametersOf(schema: Tool["schema"]): object {
  const trim = (node: Record<string, unknown>): void => {
    for (const key of UNSAID) delete node[key];
    if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum;
  };
  const parameters = toJSONSchema(schema, {
    target: "draft-7",
    io: "input",
    override: (each) => trim(each.jsonSchema),
  });
  trim(parameters);
  return parameters;
}
