import type * as Dotenv from "dotenv";
import type { Variables } from "../policy/secret-text";
import type { SettingsLayer } from "./layers";
import { unknownName } from "./names";
import { OPTIONS } from "./options";
import { flag } from "./shapes";

const NAMES = ["AUTO_APPROVE_TOOLS", "AUTO_APPROVE_ALL"];

/** Throws on a line that sets nothing, which the library would pass over. */
export function parseVariables(text: string, file: string): Variables {
  if (text === "") return {};
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- on first use, as for YAML
  const variables = (require("dotenv") as typeof Dotenv).parse(text);
  const values = Object.values(variables).filter((value) => value.includes("\n"));
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const isPartOfValue = values.some((value) => value.includes(line.trim().replace(/["'`]$/, "")));
    if (!/^\s*(#|$|(export\s+)?[\w.-]+(\s*=|:\s))/.test(line) && !isPartOfValue)
      throw new Error(`${file}, line ${index + 1}: write NAME=value.`);
  }
  return Object.fromEntries(Object.entries(variables).map(([name, value]) => [name.toUpperCase(), value]));
}

/** The options among the variables of one place. Only `~/.assent/.env` has its names checked: others use the environment too. */
export function variablesLayer(variables: Variables, source: string, text?: string): SettingsLayer {
  const lineOf = (name: string): number | undefined =>
    text === undefined
      ? undefined
      : text.split(/\r\n?|\n/).findLastIndex((line) => !/^\s*#/.test(line) && line.toUpperCase().includes(name)) + 1;
  const fault = (name: string, cause: string): Error =>
    new Error(`${source}${text === undefined ? "" : `, line ${lineOf(name)}`}: ${cause}.`);
  const unknown =
    text !== undefined && Object.keys(variables).find((name) => /^AUTO.?APP?ROVE/.test(name) && !NAMES.includes(name));
  if (unknown) throw fault(unknown, unknownName(unknown, "variable", NAMES));
  const given = variables.AUTO_APPROVE_ALL?.trim();
  const all = given ? flag().safeParse(given) : { success: true, data: false };
  if (!all.success) throw fault("AUTO_APPROVE_ALL", "AUTO_APPROVE_ALL is not true or false");
  const badTool = variables.AUTO_APPROVE_TOOLS?.split(",").find(
    (tool) => tool.trim() && !OPTIONS.approve.schema().safeParse(tool).success,
  );
  if (badTool !== undefined) {
    const written = JSON.stringify(badTool.trim().slice(0, 100));
    throw fault(
      "AUTO_APPROVE_TOOLS",
      `${written} in AUTO_APPROVE_TOOLS is not a tool's name. Put commas between names`,
    );
  }
  const values = { approve: variables.AUTO_APPROVE_TOOLS, mode: all.data ? "bypass_permissions" : undefined };
  return { source, origin: "user", values, lineOf: () => lineOf("AUTO_APPROVE_TOOLS") };
}
