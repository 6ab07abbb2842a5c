import { convert } from "../../../../src/config/import/convert";
import type { ImportSource, SourceFile } from "../../../../src/config/import/translation";

type Values = Record<string, unknown>;

export const MACHINE = { home: "/home/me", platform: "linux" } as const;

export function file(product: ImportSource["product"], values: Values, scope: ImportSource["scope"] = "workspace") {
  const folder = scope === "workspace" ? "/project" : MACHINE.home;
  return { product, values, scope, file: `${folder}/.claude/settings.json`, label: `${scope} file` };
}

export const claude = (permissions: Values, ...others: SourceFile[]) =>
  convert(file("claude", { permissions }), others, MACHINE);
export const vscode = (values: Values, ...others: SourceFile[]) => convert(file("vscode", values), others, MACHINE);
export const terminal = (rules: Values) => vscode({ "chat.tools.terminal.autoApprove": rules });
