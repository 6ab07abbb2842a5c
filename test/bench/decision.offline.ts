// Runs with only loopback and an empty home, as other vendors' code must, and prints its figures as JSON.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { runScript } from "../../scripts/project";
import type * as Library from "../../src/index";
import { TABLES } from "../../src/shell/programs";
import { Project } from "../unit/project";
import { withSubcommands } from "../unit/shell/notation";
import { median, timed, type Figure } from "./measurement";
import { usualLine } from "./usual-lines";

type Engine = (command: string) => Promise<string>;

const [ourEntry, theirEntry] = process.argv.slice(2);
const WARM_UP = 500;

function assent({ root, home }: Project): Engine {
  const { createChecker } = createRequire(__filename)(ourEntry) as typeof Library;
  const checker = createChecker({ roots: [root], home: home.root });
  return async (command) => checker.check({ tool: "execute_command", args: { command } }).decision;
}

/** With its built-in policies, as in an interactive session in a trusted folder. */
async function gemini({ root }: Project): Promise<Engine> {
  const { createPolicyEngineConfig, NoopSandboxManager, PolicyEngine } = await import(pathToFileURL(theirEntry).href);
  const config = await createPolicyEngineConfig({}, "default", undefined, true);
  const sandboxManager = new NoopSandboxManager({ workspace: root });
  const engine = new PolicyEngine({ ...config, sandboxManager, isTrustedFolder: () => true });
  return async (command) => (await engine.check({ name: "run_shell_command", args: { command } })).decision;
}

/** The examples in the programs' tables, `size` to a line. They are judged, never run. */
function exampleLines(size: number): string[] {
  const programs = TABLES.flatMap((table) => Object.values(table)).flatMap(withSubcommands);
  const all = [...new Set(programs.flatMap(({ examples = {} }) => Object.keys(examples)))];
  const stride = Math.floor(all.length / size);
  return all.map((_, at) => Array.from({ length: size }, (_, n) => all[(at + n * stride) % all.length]).join(" && "));
}

runScript(async () => {
  // The peer logs each step.
  for (const level of ["debug", "log", "warn"] as const) console[level] = () => {};
  const project = new Project();
  const engines = [assent(project), await gemini(project)];
  for (const engine of engines) {
    assert.equal(await engine("ls"), "allow");
    for (let at = 0; at < WARM_UP; at++) await engine(usualLine(at));
  }
  const figures: Figure[] = [];
  const sets = {
    "a usual line": Array.from({ length: 3000 }, (_, at) => usualLine(WARM_UP + at)),
    "an example": exampleLines(1),
    "a line of 5 examples": exampleLines(5),
  };
  for (const [name, lines] of Object.entries(sets)) {
    const times = engines.map((): number[] => []);
    // Each line once. The engines take turns to go first, seven lines at a time, as the usual lines repeat by six.
    for (const [at, line] of lines.entries()) {
      for (const which of at % 14 < 7 ? [0, 1] : [1, 0])
        times[which].push(1000 * (await timed(() => engines[which](line))));
    }
    const [ours, theirs] = times;
    figures.push(
      { name: `Assent decides ${name}`, unit: "µs", samples: ours, target: median(theirs) / 2 },
      { name: `Gemini CLI's engine decides ${name}`, unit: "µs", samples: theirs },
    );
  }
  process.stdout.write(JSON.stringify(figures));
});
