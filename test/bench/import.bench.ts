import assert from "node:assert/strict";
import { applyImport, importReport, importSources, planImport } from "../../src/config/import";
import { Project } from "../unit/project";
import { counted, sampled, timed, type Figure, type Measurement } from "./measurement";

const SIZES = [200, 4000];
const RUNS = 3;

/** Commands, paths and hosts. A fifth of the rules deny, and some of those cannot be carried in full. */
function claudeSettings(rules: number) {
  const each = (make: (n: number) => string[]) => Array.from({ length: rules / 10 }, (_, n) => make(n)).flat();
  const allow = each((n) => [
    ...["build", "test", "lint", "list"].map((word) => `Bash(tool${n} ${word}:*)`),
    ...[`Bash(make${n} all)`, `Read(docs${n}/**)`, `Edit(src${n}/**)`, `WebFetch(domain:host${n}.example)`],
  ]);
  return { permissions: { allow, deny: each((n) => [`Bash(wipe${n}:*)`, `Bash(drop${n} a*b*c)`]) } };
}

function vsCodeSettings(rules: number) {
  const entries = Array.from({ length: rules }, (_, n) => [
    n % 2 ? `tool${n} build` : `/^tool${n} (a|b)\\b/`,
    n % 5 > 0,
  ]);
  return { "chat.tools.terminal.autoApprove": Object.fromEntries(entries) };
}

const SOURCES = [
  { name: "Claude Code's project settings", file: ".claude/settings.json", settings: claudeSettings },
  { name: "Claude Code's user settings", file: "../me/.claude/settings.json", settings: claudeSettings },
  { name: "VS Code's workspace settings", file: ".vscode/settings.json", settings: vsCodeSettings },
];

/** Previews the import, and saves its rules. */
function importing(file: string, settings: object): Promise<number> {
  const project = new Project({ [file]: JSON.stringify(settings, null, 2) });
  const config = project.policy();
  const source = importSources(config.location).find((each) => each.file === project.path(file))!;
  return timed(async () => {
    const plan = planImport(config.location, source, [source]);
    assert.ok(plan.added.allow.length > 0, importReport(plan));
    await applyImport(config, plan);
  });
}

export const measure: Measurement = async () => {
  const figures: Figure[] = [];
  for (const { name, file, settings } of SOURCES) {
    for (const rules of SIZES) {
      const samples = await sampled(RUNS, () => importing(file, settings(rules)));
      figures.push({ name: `Import ${name}, ${counted(rules, "rules")}`, unit: "ms", samples });
    }
  }
  return figures;
};
