import { execFileSync } from "node:child_process";
import path from "node:path";
import { scratchFolder } from "../../scripts/project";
import { stagedBuild } from "../support/builds";
import { Folder, type Files } from "../support/folder";
import type { Figure, Measurement } from "./measurement";

const [WARM_UP, RUNS] = [6, 41];
const RULES = Array.from({ length: 20 }, (_, n) => `run(task${n} *)`);

export const measure: Measurement = async () => {
  const cli = path.join(await stagedBuild(), "dist/cli.js");
  const figure = (name: string, files: Files): Figure => {
    const home = new Folder(scratchFolder());
    home.write({ "project/.git/HEAD": "", ...files });
    const time = (...args: string[]): number => {
      const start = performance.now();
      execFileSync(process.execPath, args, { cwd: home.path("project"), env: { HOME: home.root }, stdio: "pipe" });
      return performance.now() - start;
    };
    // In turns, so that both meet the same load.
    const samples = Array.from(
      { length: WARM_UP + RUNS },
      (_, run) => time(cli, "check", `git status && npm test | tail -${run + 1}`, "--json") - time("-e", "0"),
    );
    return { name, unit: "ms", samples: samples.slice(WARM_UP), target: 35 };
  };
  return [
    figure("assent check, over node -e 0", {}),
    figure("The same with rules in YAML and settings", {
      ".assent/config.yaml": `permissions:\n  allow:\n${RULES.map((rule) => `    - ${rule}\n`).join("")}`,
      "project/.vscode/settings.json": JSON.stringify({ "assent.deny": ["read(private/**)"] }),
    }),
  ];
};
