import assert from "node:assert/strict";
import { parse } from "unbash";
import { parsePatch } from "../../../src/check/patch";
import { parseRule } from "../../../src/policy/rule";
import { quoteWord, splitWords } from "../../../src/policy/words";
import { namesIn } from "../../../src/shell/options";
import { TABLES } from "../../../src/shell/programs";
import { onlyPrints } from "../../../src/shell/programs/text/awk-script";
import { scanSed } from "../../../src/shell/programs/text/sed-script";
import { Project, type Options } from "../project";
import { assertClear, orRefused, spaced, type Target } from "./inputs";

const project = new Project();

/** Judges lines. Nothing is run. With no rules, only a line that reads may be allowed. */
function judging(lineOf: (text: string) => string, options: Options = {}) {
  const checker = project.checker(options);
  return (text: string) => {
    const { decision, reasons, effects } = checker.check({ tool: "execute_command", args: { command: lineOf(text) } });
    if (decision === "deny") assertClear(reasons[0]!.because);
    if (decision === "allow") for (const { kind } of effects) assert.match(kind, /^(read|run)$/);
    return decision;
  };
}

const judgeBash = judging((line) => line);
const PROGRAMS = TABLES.flatMap((table) => Object.entries(table));
const [judgeSed, judgeAwk] = ["sed", "awk"].map((name) => judging((script) => `${name} ${quoteWord(script)} todo.txt`));

export const SHELL_TARGETS: Record<string, Target> = {
  rules: {
    samples: spaced(`exact(a|b) read(docs/**/*.{md,txt}) edit("~/a") fetch(*.example.com:80) @checks jira_*`).concat(
      `run(git commit -m "a b" 'c' *)`,
    ),
    tokens: [", ", ...spaced("( ) { } [ ] * ** / ' \" \\ , ! ? | @( +( !( ${ ~ .. . : run( read( @ {a,b} [:alpha:]")],
    size: 20_000,
    run(rule) {
      const isRead = orRefused(() => parseRule(rule)) !== undefined;
      assert.deepEqual(splitWords(`${quoteWord(rule)} x`), [rule, "x"]);
      const checker = project.checker({ allow: [rule] });
      const { decision, reasons } = checker.check({ tool: "execute_command", args: { command: "touch lib/a.js" } });
      assert.notEqual(decision, "deny", reasons[0]!.because);
      if (checker.skipped.length > 0) assertClear(checker.skipped[0]!.problem);
      if (!isRead) assert.deepEqual([decision, checker.skipped.length], ["ask", 1]);
      if (!isRead) assert.throws(() => project.checker({ deny: [rule] }), /cannot be read/);
    },
  },
  bash: {
    samples: [
      'for f in lib/*.js; do cat "${f%.js}.js" | head -n $((1 + 2)); done 2>/dev/null',
      "f() { local a=$1; [[ $a == x* ]] && echo {a,b}; }; f `pwd`",
      "cat <<EOF > out\n$(ls ~)\nEOF\ncase $x in a) cd lib;; esac",
      "if test -f a; then env A=1 timeout 5 bash -c 'ls | xargs wc'; fi",
    ],
    tokens: [
      ...spaced("$( ( ) ${a:- ${ { } $(( (( )) [ ] [[ ]] <( < > << <<< | && || & ; ' \" ` \\ $' $a * ? , .. / ~ = # !"),
      ...["{ ", "; }", "if a; then ", "; fi", "while a; do ", "; done", "eval ", "env ", "! ", "a=$a$a;", "\\\n", "f;"],
    ],
    size: 100_000,
    run(line) {
      if (judgeBash(line) === "allow") assert.deepEqual(parse(line).errors ?? [], []);
    },
  },
  "programs' options": {
    samples: PROGRAMS.map(([name, { commands = {}, flags, values }]) =>
      [name, ...Object.keys(commands).slice(0, 1), ...namesIn(flags).slice(0, 2), ...namesIn(values).slice(0, 1)]
        .concat("1", "todo.txt")
        .join(" "),
    ),
    tokens: [" -", " --", " -- ", " -n", " a", " ''", " $x", " lib", ...spaced("- = , : @ + % / . .. n '*' '{' '['")],
    size: 50_000,
    run: judgeBash,
  },
  "sed scripts": {
    samples: ["1,/a[b/]/{s|a\\|b|c|gp;y/a/b/}", ":a;N;$!ba;s/x/y/w out", "2a\\\ntext\nr todo.txt"],
    tokens: spaced("s/ / \\ [ ] [:alpha:] [^ { } ; : b p e w r a , ! # $ :a;"),
    size: 100_000,
    run(script) {
      judgeSed!(script);
      assert.equal(scanSed(`e date\n${script}`), undefined);
    },
  },
  "awk scripts": {
    samples: ['$1 > 2 && /a[/]b/ { print $2 / 3, "x|y" > "/dev/stderr" }', "{ if (a > b) printf(c) } # @"],
    tokens: spaced('/ \\ [ ] [:alpha:] [^ ( ) { } " > | ; # $ ++ print if 1e 1.'),
    size: 100_000,
    run(script) {
      judgeAwk!(script);
      assert.equal(onlyPrints(`${script}\n\n{ system(a) }`), false);
    },
  },
  "find expressions": {
    samples: [
      "lib \\( -name '*.js' -o ! -type d \\) -prune -o -exec cat {} +",
      ". -maxdepth 2 -path './l[a-z]b/*' -ls",
    ],
    tokens: spaced("\\( \\) ! -o -a , -name -print -delete -exec {} \\; + lib $x")
      .map((word) => ` ${word} `)
      .concat("*", "?", "[", "]", " -exec find . ", " -name a"),
    size: 50_000,
    run: judging((words) => `find ${words}`),
  },
  PowerShell: {
    samples: [
      "Get-ChildItem lib -Filter *.js | Where-Object { $_.Length -gt 1 } | Select-Object -First 2",
      '$a = "x$(Get-Location)`n"; if ($a -eq \'b\') { cat @("a", 1)[0] > $null } <# c #>',
      "foreach ($f in 1..3) { git log -n $f }\n@'\ntext\n'@ | Set-Content a",
    ],
    tokens: [
      "-not ",
      "if (1) {",
      " + 1",
      ...spaced("$( @( @{ ( ) { } [ ] ' \" “ ` <# #> @' | ; && , . .a - ! $a = * ? \\ >"),
    ],
    size: 100_000,
    run: judging((line) => line, { platform: "win32", roots: ["C:\\work"], home: "C:\\Users\\me" }),
  },
  patches: {
    samples: [
      "*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@ f\n x\n-y\n+z\n*** Add File: c\n+d\n*** End Patch\n",
      "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n x\n-y\n+z\n\\ No newline at end of file\n",
    ],
    tokens: ["*** ", "*** Delete File: a\n", "@@", "@@ -1 +1 @@\n", "--- ", "+++ ", "diff --git ", " b/", ...'+-\\",='],
    size: 500_000,
    run(patch) {
      const files = orRefused(() => parsePatch(patch));
      for (const { path } of files ?? []) assert.notEqual(path.trim(), "");
      if (!files) assert.equal(project.check("apply_patch", { patch }, { mode: "accept_edits" }).decision, "deny");
    },
  },
};
