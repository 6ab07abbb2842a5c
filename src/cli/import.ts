import path from "node:path";
import { applyImport, importReport, importSources, planImport, type ImportPlan } from "../config/import";
import { oneLine, plural } from "../base/text";
import { asUsage, failure } from "./exit";
import { open } from "./open";
import { print } from "./print";

/** `wanted` is a product, or one of its files. */
export async function importRules(wanted: string | undefined, { yes }: { yes?: boolean }): Promise<void> {
  const { project, terminal } = open({});
  const { location } = project.config;
  const all = importSources(location);
  const chosen = all.filter(
    ({ product, file, label }) =>
      wanted === undefined || [product, label].includes(wanted) || file === path.resolve(wanted),
  );
  if (all.length === 0 && wanted === undefined) return print("No settings of Claude Code or VS Code were found.");
  if (chosen.length === 0)
    throw failure(
      `Nothing to import from ${wanted}. The files found are: ${all.map(({ label }) => label).join(", ") || "none"}.`,
    );
  // A file that does not load stops all, before any is imported.
  for (const source of chosen) asUsage(() => planImport(location, source, all));
  let waiting = 0;
  for (const source of chosen) {
    const plan = planImport(location, source, all);
    preview(plan);
    if (plan.count === 0) continue;
    if (yes || (terminal.isInteractive && (await terminal.confirm(`Import ${plural(plan.count, "rule")}?`)))) {
      await applyImport(project.config, plan);
      print(["green", `Imported ${plural(plan.count, "rule")}.`]);
    } else waiting += plan.count;
  }
  if (waiting > 0 && !terminal.isInteractive) print("This was a preview. Add --yes to import.");
}

function preview(plan: ImportPlan): void {
  const [summary = "", ...notes] = importReport(plan).split("\n");
  print(["bold", summary]);
  for (const [list, rules] of Object.entries(plan.added))
    for (const rule of rules) print(["green", `  + ${list.padEnd(5)}  ${oneLine(rule, Infinity)}`]);
  print(notes.join("\n"));
}
