import { readdirSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { runScript } from "../../scripts/project";
import { median, type Figure, type Measurement } from "./measurement";

const SUFFIX = ".bench.ts";

function summary({ name, unit, samples, target }: Figure) {
  const shown = (value: number) => `${Number(value.toPrecision(3))} ${unit}`;
  const met = median(samples) <= (target ?? Infinity);
  const verdict = target === undefined ? ["", ""] : [shown(target), met ? "met" : "MISSED"];
  const worst = samples.reduce((a, b) => Math.max(a, b));
  return { met, cells: [name, shown(median(samples)), shown(worst), `${samples.length}`, ...verdict] };
}

function table(rows: string[][]): string {
  const width = (column: number) => Math.max(...rows.map((row) => row[column]!.length));
  return rows.map((row) => row.map((cell, column) => cell.padEnd(width(column))).join("  ")).join("\n");
}

runScript(async () => {
  const known = readdirSync(__dirname)
    .filter((file) => file.endsWith(SUFFIX))
    .map((file) => path.basename(file, SUFFIX));
  const chosen = process.argv.length > 2 ? process.argv.slice(2) : known;
  if (chosen.some((name) => !known.includes(name)))
    throw new Error(`Usage: npm run bench -- [${known.join(" | ")}]...`);

  const figures: Figure[] = [];
  for (const name of chosen) {
    console.log(`Measuring ${name}`);
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- import() would load the helpers a second time
    const { measure } = require(path.join(__dirname, name + SUFFIX)) as { measure: Measurement };
    figures.push(...(await measure()));
  }
  const rows = figures.map(summary);
  console.log(`\n${os.availableParallelism()} cores of ${os.cpus()[0]?.model}, ${os.type()}\n`);
  console.log(table([["Measurement", "Median", "Worst", "Runs", "Target", ""], ...rows.map(({ cells }) => cells)]));
  if (rows.some(({ met }) => !met)) process.exitCode = 1;
});
