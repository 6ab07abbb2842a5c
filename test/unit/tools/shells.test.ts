import assert from "node:assert/strict";
import { win32 } from "node:path";
import { CommandOutput } from "../../../src/processes/output";
import { processTable } from "../../../src/processes/process-table";
import { findProgram, shellFor } from "../../../src/processes/shells";
import { commandVariables } from "../../../src/processes/variables";

describe("the shell on Windows", () => {
  const shell = shellFor("win32");

  it("is PowerShell 7 where there is one, and never from a relative folder", () => {
    const find = (...files: string[]) => findProgram(shell, ".;;C:\\Old;C:\\New", (file) => files.includes(file));
    assert.equal(find("C:\\Old\\powershell.exe", "C:\\New\\pwsh.exe"), "C:\\New\\pwsh.exe");
    assert.equal(find("pwsh.exe", "C:\\Old\\powershell.exe"), "C:\\Old\\powershell.exe");
    assert.throws(() => find("pwsh.exe"), /not on the PATH/);
  });

  it("gets the command unaltered, with no profile", () => {
    const command = `echo "é 'a'" %PATH% ^& $env:X\nls`;
    const args = shell.argumentsFor(command);
    assert.deepEqual([args[0], args[1], args.at(-2)], ["-NoProfile", "-NonInteractive", "-EncodedCommand"]);
    assert.ok(Buffer.from(args.at(-1)!, "base64").toString("utf16le").endsWith(`\n${command}`));
  });

  it("runs local scripts such as npm.ps1, as version 7 does, and no unsigned download", () => {
    assert.match(shell.argumentsFor("npm test").join(" "), / -ExecutionPolicy RemoteSigned -EncodedCommand /);
  });

  it("fits its longest command on a command line, after the longest program path", () => {
    assert.ok(260 + shell.argumentsFor("x".repeat(shell.maxCommandSize)).join(" ").length < 32_767);
  });

  it("is ended with its tree by the system's own taskkill", () => {
    assert.deepEqual(shell.killer?.(42, { SystemRoot: "D:\\Win" }), [
      "D:\\Win\\System32\\taskkill.exe",
      ["/PID", "42", "/T", "/F"],
    ]);
  });

  it("has its orphans found by their parent's id, but for older processes", () => {
    const [program, args] = shell.orphanKiller!(42, 1000, { SystemRoot: "D:\\Win" });
    assert.equal(program, "D:\\Win\\System32\\WindowsPowerShell\\v1.0\\powershell.exe");
    assert.match(args.at(-1)!, /ParentProcessId=42.*CreationDate.* -ge 1000 .*taskkill.* \/T \/F/);
  });

  it("loses model keys in any case, and relative folders on the Path", () => {
    const variables = commandVariables({ OpenAI_Api_Key: "dummy", Path: ".;C:\\bin" }, "C:\\work", win32);
    assert.deepEqual([variables.OpenAI_Api_Key, variables.Path], [undefined, "C:\\bin"]);
  });
});

describe("the shell on macOS", () => {
  it("is bash, with its tree found by POSIX columns of ps alone", async () => {
    assert.equal(shellFor("darwin").name, "bash");
    const ownRow = async (platform?: "darwin") => (await processTable(platform)).find(([pid]) => pid === process.pid)!;
    assert.equal((await ownRow())[1], process.ppid);
    assert.deepEqual(await ownRow("darwin"), (await ownRow()).slice(0, 3));
  });
});

describe("a command's output", () => {
  const collect = (...chunks: string[]) => {
    const output = new CommandOutput(() => {});
    for (const chunk of chunks) output.add(chunk);
    return output.toString();
  };

  it("loses terminal codes wherever the chunks split them", () => {
    const text = "\x1b[1;31mred\x1b[0m \x1b]8;;file:///a\x07link\x1b]8;;\x07 \x1b]0;my title\x07end";
    for (let at = 0; at < text.length; at++) assert.equal(collect(text.slice(0, at), text.slice(at)), "red link end");
  });

  it("is whole up to the cap, and never holds half a character", () => {
    assert.equal(collect("x".repeat(30_000)), "x".repeat(30_000));
    assert.doesNotMatch(collect(`x${"🙂".repeat(20_000)}x`), /\p{Surrogate}/u);
  });
});
