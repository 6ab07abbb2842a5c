import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { FILE_TARGETS } from "./file-targets";
import { damaged, swell, swollen, type Target } from "./inputs";
import { MESSAGE_TARGETS } from "./message-targets";
import { SHELL_TARGETS } from "./shell-targets";
import { STORED_TARGETS } from "./stored-targets";

const seed = Number(process.env.ASSENT_SEED ?? 9);
/** Multiplies the number of cases. */
const SCALE = Number(process.env.FUZZ_SCALE ?? 1);
const HANG_MS = 20_000;
const TARGETS = { ...SHELL_TARGETS, ...FILE_TARGETS, ...STORED_TARGETS, ...MESSAGE_TARGETS };

/** Mocha's timeout cannot interrupt a regular expression. */
function runOrStop(target: Target, text: string) {
  runInNewContext("run()", { run: () => target.run(text) }, { timeout: HANG_MS });
}

/** Each costs minutes, or the stack, without the limit or the linear code that is there for it. */
const WORST: Record<string, string[]> = {
  rules: [`edit(lib/${"{,}".repeat(60)}x)`, `read(${"{".repeat(500_000)})`],
  bash: [`a${"{ ((".repeat(40_000)}${"<(".repeat(40_000)}`],
  "programs' options": [`ninja ${"@ $x ".repeat(5000)}`, `rg a ${"-g a ".repeat(10_000)}`],
  "find expressions": [`lib ${"-delete ".repeat(20_000)}`],
  patches: [`*** Delete File: a${"\n".repeat(300_000)}b`],
  settings: [`{"assent.deny": ${"[".repeat(50_000)}`, `{"assent${".a".repeat(50_000)}": 1}`],
  YAML: [`a: ${": )".repeat(5000)}`, 'mode: {"toString": 0}'],
  "Claude Code's rules": [`Bash(a ${"{,".repeat(10_000)})`],
  "VS Code's rules": [`/${"(?=".repeat(10_000)}/`],
  "ignore files": ["*".repeat(300_000)],
  notebooks: ['{"cells":[],"cells":[{"cell_type":"code","source":"a","source":"b","outputs":[null,{"data":null}]}]}'],
};

describe("each parser, fuzzed", function () {
  this.timeout(0);
  // Mocha records whole stacks, which makes each error in deeply nested input cost its depth.
  const { stackTraceLimit } = Error;
  before(() => void (Error.stackTraceLimit = 20));
  after(() => void (Error.stackTraceLimit = stackTraceLimit));
  for (const [name, target] of Object.entries(TARGETS)) {
    it(`${name}: damaged and swollen input is read, or refused clearly`, () => {
      for (const text of WORST[name] ?? []) runOrStop(target, text);
      const isRead = fc.property(damaged(target), (text) => void target.run(text));
      fc.assert(isRead, { seed, numRuns: 50 * SCALE });
      const ends = fc.property(swollen(target), (parts) => runOrStop(target, swell(target, parts)));
      fc.assert(ends, { seed, numRuns: SCALE, endOnFailure: true, unbiased: true });
    });
  }
});
