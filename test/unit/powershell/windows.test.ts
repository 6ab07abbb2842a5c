import assert from "node:assert/strict";
import type { Options } from "../project";
import { checkOnWindows } from "./windows";

function decides(decision: string, lines: string[], options?: Options) {
  const others = lines.filter((line) => checkOnWindows(line, options).decision !== decision);
  assert.deepEqual(others, []);
}

describe("commands on Windows", () => {
  it("may read the workspace, in any spelling", () => {
    decides("allow", [
      "cat src\\a.ts | sort | select -First 5",
      "Get-Content e:\\PROJ\\a.ts\r\nls -Recurse -Filter *.ts | sls todo",
      "cd src; ls",
      "$ErrorActionPreference = 'Stop'; if (Test-Path a) { echo $env:Path } else { exit 1 }",
      "where.exe node",
      "# nothing",
    ]);
  });

  it("ask about other drives, shares, providers and secrets", () => {
    const paths = [
      "F:\\a",
      "\\a",
      "..\\a",
      "F:a",
      "\\\\host\\a",
      "~\\a",
      "$env:USERPROFILE\\a",
      ".ENV.",
      ".env::`$DATA",
    ];
    const others = ["HKCU:\\a", "env:token", "FileSystem::C:\\a", "$env:TEMP\\a"];
    decides(
      "ask",
      [...paths, ...others].map((path) => `cat ${path}`),
    );
  });

  it("write inside the workspace in accept-edits mode, and nowhere else", () => {
    const edits = { mode: "accept_edits" };
    decides("allow", ["mkdir -p out", "'a' > a.txt", "cp a.txt b.txt"], edits);
    decides("ask", ["'a' > F:\\a.txt", "ni .git\\hooks\\a", "rm a.txt", "sc a.txt b", "cd F:\\; 1 > a"], edits);
  });

  it("are allowed by a rule whatever their options look like", () => {
    const allow = ["run(git log *)", "run(git blame *)"];
    decides("allow", ["git log --format=short dev", "git blame -- lib/a.js", "git log --format='%h | %s'"], { allow });
  });

  it("ask where one of them is not allowed", () => {
    decides("ask", ["git restore -- lib; Write-Output ok"], { allow: ["run(Write-Output *)"] });
  });

  it("ask where a program may get other words than those written", () => {
    const allow = ["run(regen *)", "run(regen.exe *)"];
    decides("allow", ["regen 'a b' a,b -x:y", "regen.exe 'a&b'"], { allow });
    const words = ["'a&b'", "%A%", "'a\" b'", "''", "'a b\\'", "--% a", "'--%' a", "~/a", "@rest", "{ a }"];
    decides(
      "ask",
      words.map((word) => `regen ${word}`),
      { allow },
    );
  });

  it("count on a script in front of a program, which drops `--`", () => {
    const rules = { allow: ["run(regen *)", "run(regen.exe *)"] };
    decides("allow", ["regen.exe -- -c 'a b'", "regen -- a"], rules);
    decides("ask", ["regen -c 'a b'", "regen -- -c 'a b'"], rules);
  });

  it("judge curl as both the cmdlet and the program", () => {
    const allow = ["fetch(example.com)"];
    decides("allow", ["iwr https://example.com"], { allow });
    decides("ask", ["curl https://example.com -Method Post"], { allow });
  });

  it("are not asked about again after Approve always", () => {
    for (const line of [
      "cargo fmt",
      '& "D:\\Some Tools\\list.exe" logs\\*.txt | ForEach-Object { $_.Trim() }',
      "iex $a",
    ]) {
      const { decision, always } = checkOnWindows(line);
      assert.equal(decision, "ask");
      decides("allow", [line], { allow: always });
    }
  });

  it("obey a deny rule, also inside syntax that is not followed", () => {
    const lines = [
      ...["git reset -- a.md", "GIT.exe reset", "& 'git' reset", 'echo "$(git reset)"', "1 | % { git reset }"],
      ...[
        "try { git reset } catch {}",
        "[int]$a = git reset",
        "while (1) { $a=git reset }",
        "git reset &",
        "& { git reset }",
      ],
      ...["cmd /c 'cd a && git reset'", "wsl git reset", "powershell -c git reset", "iex 'git reset'", "git --% reset"],
    ];
    decides("deny", lines, { deny: ["run(git reset *)"], ask: ["execute_command"] });
    decides("deny", lines, { deny: ["run(git reset *)"], mode: "bypass" });
    decides("deny", ["gc D:\\Safe\\a", "try { cat d:/safe/a } catch {}"], { deny: ["read(D:/Safe/**)"] });
  });

  it("obey a deny rule under any name of a cmdlet", () => {
    const lines = [
      "rm a -r",
      "Remove-Item -Recurse a",
      "del -rec a",
      "Microsoft.PowerShell.Management\\Remove-Item a -r",
    ];
    for (const rule of ["run(Remove-Item -Recurse *)", "run(rm *)"]) decides("deny", lines, { deny: [rule] });
    decides("deny", ["kill 1"], { deny: ["run(Stop-Process *)"] });
  });

  it("ask about what can run any code", () => {
    decides("ask", [
      ...["[IO.File]::Delete('a')", "'a' -as 'IO.StreamWriter'", "function ls { a }", "sal ls del", "${E:a} = 1"],
      ...["#requires -Modules a", "(gi a).Attributes = 1", "& $env:TEMP", "'a' | gc -Path { 'b' }", "echo 'a"],
    ]);
  });

  it("are refused with the cause past a limit", () => {
    for (const piece of ["(", '"$(', "if (1) {", "$a = ", "$a[", "@{a="]) {
      assert.match(checkOnWindows(piece.repeat(10_000)).reasons[0]!.because, /more than 40 deep/, piece);
    }
    for (const line of [`$a = 'a';${'$a = "$a$a";'.repeat(60)}`, "cd a;".repeat(60)]) {
      assert.match(checkOnWindows(line).reasons[0]!.because, /more than 50,000/);
    }
  });
});
