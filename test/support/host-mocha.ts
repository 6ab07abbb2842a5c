import { format } from "node:util";
import Mocha from "mocha";
import { PATIENCE_MS } from "./eventually";
import { tallyOf } from "./tally";

/** Runs in the extension host. `load` declares the tests. */
export async function runMocha(load: () => void, grep: string | undefined) {
  const lines: string[] = [];
  Mocha.reporters.Base.consoleLog = (...parts: unknown[]) => void lines.push(format(...parts));
  const mocha = new Mocha({ timeout: PATIENCE_MS + 15_000, slow: 2000, grep, forbidOnly: true, color: false });
  mocha.suite.emit("pre-require", globalThis, "host", mocha);
  load();
  const runner = await new Promise<Mocha.Runner>((resolve) => {
    const running: Mocha.Runner = mocha.run(() => resolve(running));
  });
  return { report: lines.join("\n"), tally: tallyOf(runner.stats!) };
}
