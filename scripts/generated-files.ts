import { readFileSync } from "node:fs";
import path from "node:path";
import { format } from "prettier";
import { settingsContribution, yamlSchema } from "./json-schemas";
import { familiesPage } from "../src/shell/families";
import { ROOT } from "./project";

/** What `npm run generate` makes of the options and the program tables, by path. */
export async function generatedFiles(): Promise<Record<string, string>> {
  const manifest = JSON.parse(readFileSync(path.join(ROOT, "package.json"), "utf8")) as {
    contributes: { configuration: object };
  };
  manifest.contributes.configuration = { title: "Assent", properties: settingsContribution() };
  return {
    "docs/reference/families.md": familiesPage(),
    "media/config.schema.json": await format(JSON.stringify(yamlSchema()), { parser: "json", printWidth: 120 }),
    "package.json": `${JSON.stringify(manifest, null, 2)}\n`,
  };
}
