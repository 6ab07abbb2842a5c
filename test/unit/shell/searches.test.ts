import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import path from "node:path";
import { rgPath } from "@vscode/ripgrep";
import fc from "fast-check";
import { Project } from "../project";
import { effectsOf } from "./notation";

const FILES =
  "a.ts .h.ts B.TS skip.ts lib/a.ts lib/deep/b.tsx lib/deep/c.py .hid/a.ts out/a.ts out/keep.md docs/lib/a.md".split(
    " ",
  );
const GLOBS =
  "* *.ts *.{ts,md} *.[tm]? a.ts lib lib/ /lib lib/* lib/** **/lib/** **/deep/*.py lib/**/*.ts ./lib/* .* out ** *i*".split(
    " ",
  );

const glob = fc.constantFrom(...GLOBS).map((each) => `'${each}'`);
const withGlob = (...options: string[]) => fc.tuple(fc.constantFrom(...options), glob).map((pair) => pair.join(""));
const some = (...words: fc.Arbitrary<string>[]) =>
  fc.array(fc.oneof(...words), { maxLength: 4 }).map((all) => all.join(" "));
const start = fc.constantFrom(".", "./", "lib", "./lib/", "lib/../docs", "out");

const findTest = fc.oneof(
  withGlob("-name ", "-iname ", "-path ", "! -name ", "-not -path "),
  fc.constantFrom("-type f", "-type d", "! -type d", "-prune", "-size -1", "\\( -name lib -o -name '*.ts' \\)"),
);

const SEARCHES = {
  rg: fc
    .tuple(
      some(withGlob("-g ", "-g \\!", "--iglob "), fc.constantFrom("-u", "--hidden", "-tts", "-tpy", "--max-depth 2")),
      start,
    )
    .map(([options, folder]) => `rg --files ${options} ${folder}`),
  grep: fc
    .tuple(some(withGlob("--include=", "--exclude=", "--exclude-dir=")), start)
    .map(([options, folder]) => `grep -rl ${options} '' ${folder}`),
  find: fc
    .tuple(start, fc.constantFrom("", "-maxdepth 2", "-mindepth 2", "-depth"), some(findTest), findTest)
    .map(([folder, options, first, second]) => `find ${folder} ${options} ${first || "-false"} -o ${second} -print`),
};

(process.platform === "linux" ? describe : describe.skip)("the paths that a search is judged by", () => {
  const project = new Project({
    ...Object.fromEntries(FILES.map((name) => [name, "a\n"])),
    ".gitignore": ".env\nskip.ts\nout\n",
  });
  const env = { PATH: `${path.dirname(rgPath)}:/usr/bin:/bin` };

  for (const [name, lines] of Object.entries(SEARCHES)) {
    it(`hold all that the real ${name} prints`, () => {
      let printed = 0;
      const holdsAll = (line: string) => {
        const { stdout } = spawnSync("bash", ["-c", line], { cwd: project.root, env, encoding: "utf8" });
        const judged = effectsOf(project, `${line} | xargs -r rm`).replaceAll("/**", "").split("; ");
        for (const found of stdout.split("\n").filter(Boolean)) {
          printed++;
          assert.ok(judged.includes(`deletes ${path.relative(project.root, project.path(found)) || "."}`), found);
        }
      };
      fc.assert(fc.property(lines, holdsAll), { seed: 1, numRuns: 80 });
      assert.ok(printed > 100);
    });
  }
});
