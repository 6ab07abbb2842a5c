import path from "node:path";
import { fromHome } from "../files";
import { carried, lost, type ImportSource, type Machine, type Translation } from "./translation";

export const ALSO_COMMANDS = "it also holds for commands whose effects Assent knows, such as cat, sed and curl";

/** Claude Code's paths are in the style of .gitignore, with `//` for the root and `/` for where the settings belong. */
export function claudePath(
  kind: "read" | "edit",
  written: string,
  allows: boolean,
  source: ImportSource,
  { home }: Machine,
): Translation {
  const reach = { area: kind };
  if (written.startsWith("!")) return lost("a rule cannot make an exception to another");
  const [, anchor = "", rest = ""] = /^(\/\/|~\/|\.\/|\/)?(.*)$/s.exec(written)!;
  if (allows && (rest === "" || /[{}[\]\\]|(^|\/)\.\.?(\/|$)|^[/#]|\/\//.test(rest)))
    return lost("its brackets, backslashes or dots would match other files here", reach);
  const own = source.scope === "workspace" ? "." : fromHome(path.dirname(source.file), home).replaceAll("\\", "/");
  const start = { "//": "/", "~/": "~/", "/": `${own}/` }[anchor];
  const isName = !/\/./.test(rest);
  let glob: string;
  if (start !== undefined) glob = start + rest;
  else if (!allows) glob = /^(\*\*\/|\.\.\/|[a-z]:[/\\])|^[^/]+$/i.test(rest) ? rest : `**/${rest}`;
  else if (isName && anchor === "" && rest !== "**") glob = `**/${rest}`;
  else glob = /^[\w.*][^:]*$/.test(rest) ? rest : `./${rest}`;
  const translation = carried([`${kind}(${glob})`], reach, allows ? ALSO_COMMANDS : undefined);
  if (allows || !/\\|^[^{]*\{.*\}/s.test(rest) || translation.fallsShort) return translation;
  return { ...translation, fallsShort: true, reason: "braces and backslashes mean something else here" };
}

/** Claude Code reads such a folder without asking. */
export function additionalFolder(folder: string): Translation {
  if (/[*?{}[\]$]/.test(folder) || folder.trim() === "") return lost("it would be read as a glob here");
  return carried([`read(${folder.replace(/[/\\]+$/, "")}/**)`], { area: "read" }, "only reading is allowed there");
}
