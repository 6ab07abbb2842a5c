import { createChecker } from "../../src/check/checker";
import { Project } from "../unit/project";
import type { Figure, Measurement } from "./measurement";
import { usualLine } from "./usual-lines";

function time(count: number, action: (run: number) => unknown): number[] {
  return Array.from({ length: count }, (_, run) => {
    const start = performance.now();
    action(run);
    return performance.now() - start;
  });
}

export const measure: Measurement = async () => {
  const project = new Project();
  for (let file = 0; file < 50_000; file++) project.write({ [`big/${file % 2000}/${file}.js`]: "" });
  const check = (checker: ReturnType<typeof createChecker>, command: string) =>
    checker.check({ tool: "execute_command", args: { command } });
  const usual = (name: string, allow: string[]): Figure => {
    const checker = project.checker({ allow });
    const samples = time(6000, (run) => check(checker, usualLine(run)));
    return { name, unit: "µs", samples: samples.slice(1000).map((ms) => ms * 1000) };
  };
  const large = (name: string, command: string, target: number): Figure => {
    const checker = project.checker();
    return { name, unit: "ms", samples: time(5, () => check(checker, command)), target };
  };
  return [
    usual("Decide a usual command", []),
    usual(
      "The same with 10,000 rules",
      Array.from({ length: 10_000 }, (_, n) => (n % 2 ? `run(x${n} *)` : `edit(d${n}/**)`)),
    ),
    large("Decide grep -r over 50,000 files", "grep -r a big", 100),
    large("Decide a line of 10,000 commands", "cat todo.txt;".repeat(10_000), 1000),
    large("Refuse a 1 MB line", "a ".repeat(500_000), 1000),
    large("Refuse 10,000 nested substitutions", `${"$(".repeat(10_000)}a${")".repeat(10_000)}`, 1000),
  ];
};
