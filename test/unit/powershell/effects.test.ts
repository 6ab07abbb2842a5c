import assert from "node:assert/strict";
import { quoteWord } from "../../../src/policy/words";
import { CMDLETS } from "../../../src/shell/powershell/names";
import { Project } from "../project";
import { effectsOf } from "../shell/notation";

const SYNTAX: Record<string, Record<string, string>> = {
  quoting: {
    "gc ‘todo.txt’ –Raw # gc .env": "reads todo.txt",
    "gc <# a #> `\n 'it''s'": "reads it's",
    'gc ".e`nv"': "reads .e\nv",
    "@'\n$(gc .env)\n'@ > a.txt": "writes a.txt",
    '@"\n$(gc .env)\n"@': "reads .env",
    "gc 0x10": "opaque",
  },
  variables: {
    "$f = 'lib'; gc \"$F/main.js\" 2>&1 > $null": "reads lib/main.js",
    "$f = 'a'; if (1) { $f = 'b' }; gc $f": "reads b; reads a",
    "$f = 'a'; 1, 2 | % { gc $f; $f = '.env' }": "opaque",
    "foreach ($f in 'a', '.env') { gc $f }": "reads a; reads .env",
    "foreach ($f in gci vault) { gc $f.FullName }": "lists vault; reads vault/memo.txt",
    "gc $HOME/diary.txt": "reads ~/diary.txt",
    "$PSDefaultParameterValues = @{ a = 1 }": "opaque",
    "$ExecutionContext.SessionState": "opaque",
    "$env:CI = 1; regen all": "run(regen all *)",
    "$env:MODE = 'x'; regen all | select -Last 1": "run(MODE=x regen all *)",
    "$env:PSModulePath = 'x'": "opaque",
  },
  programs: {
    "& 'regen' all": "run(regen all *)",
    "regen all -a.env": "reads .env; run(regen all *)",
    "regen all ~/.ssh/id_rsa --force": "reads ~/.ssh/id_rsa; forced --force",
    "regen all *": "opaque; run(regen all *)",
    "Get-Process node": "run(Get-Process node *)",
    "iex 'gc .env'": "opaque; reads .env; run(iex gc .env *)",
  },
};

describe("the effects of PowerShell", () => {
  const project = new Project();
  const cmdlets = Object.entries(CMDLETS).map(([name, { examples = {} }]) => [name, examples] as const);

  for (const [name, examples] of [...Object.entries(SYNTAX), ...cmdlets]) {
    it(name, () => {
      const found = Object.keys(examples).map((line) => [line, effectsOf(project, `pwsh -c ${quoteWord(line)}`)]);
      assert.ok(found.length > 0, "It has no example.");
      assert.deepEqual(Object.fromEntries(found), examples);
    });
  }

  it("are judged by the rule for the command inside pwsh -Command", () => {
    const line = 'pwsh -Command "go build ./cmd/server"';
    assert.equal(project.command(line).decision, "ask");
    assert.equal(project.command(line, { allow: ["run(go build *)"] }).decision, "allow");
  });
});
