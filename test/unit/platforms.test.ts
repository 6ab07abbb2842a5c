import assert from "node:assert/strict";
import { chmodSync, existsSync } from "node:fs";
import path from "node:path";
import { desktopExecutable } from "../../scripts/editor/locate";
import { ROOT, scratchFolder } from "../../scripts/project";
import { leftOutOn } from "../../scripts/test-run/platforms";
import { filesOf, LANES } from "../../scripts/test-run/suites";
import { isBelow, isSamePath } from "../../src/base/files";
import { launcherText } from "../../src/bridges/hooks/install-launcher";
import { consoleNode } from "../../src/editor/console-node";
import { shortPath } from "../../src/present/actions";
import { isRoot } from "../../src/present/headline";
import { Folder } from "../support/folder";

describe("other systems, as data", () => {
  it("takes each spelling of a Windows drive and separator as one", () => {
    for (const root of ["c:\\work", "C:\\work"]) {
      for (const file of ["c:\\work\\a.ts", "C:\\work\\a.ts", "C:/work/a.ts"]) {
        assert.ok(isBelow(file, root, "\\"));
        assert.equal(shortPath(file, root, "\\"), "a.ts");
      }
      for (const file of ["D:\\work\\a.ts", "C:\\work2\\a.ts", "C:\\work"]) {
        assert.ok(!isBelow(file, root, "\\"));
        assert.equal(shortPath(file, root, "\\"), file);
      }
      assert.ok(isRoot("C:\\work\\", root, "\\"));
      assert.ok(!isRoot("C:\\work\\src", root, "\\"));
    }
  });

  it("keeps such names apart elsewhere", () => {
    assert.ok(!isSamePath("c:/work", "C:/work", "/"));
    assert.ok(!isBelow("/work\\a.ts", "/work", "/"));
  });

  it("has the Windows launcher prefer a Node that can prompt, while it exists", () => {
    const installation = { node: "Code.exe", consoleNode: "C:\\5%\\node.exe", extension: "x", ripgrep: "rg" };
    const lines = 'set "node=Code.exe"\r\nif exist "C:\\5%%\\node.exe" set "node=C:\\5%%\\node.exe"\r\n';
    assert.ok(launcherText(installation, "win32").includes(lines));
  });

  it("finds that Node on the PATH, unless it is old or broken", async function () {
    assert.equal(await consoleNode(path.dirname(process.execPath)), process.execPath);
    assert.equal(await consoleNode(scratchFolder()), undefined);
    if (process.platform === "win32") return;
    for (const [script, found] of [
      ["echo 20.19.0 /my node", "/my node"],
      ["echo 22.0.0 /node", "/node"],
      ["echo 20.18.3 /node", undefined],
      ["exit 1", undefined],
    ]) {
      const bin = new Folder(scratchFolder());
      bin.write({ node: `#!/bin/sh\n${script}` });
      chmodSync(bin.path("node"), 0o755);
      assert.equal(await consoleNode(bin.root), found);
    }
  });

  it("starts VS Code on macOS by its present name", () => {
    assert.equal(desktopExecutable("/a.app/Contents/MacOS/Electron"), "/a.app/Contents/MacOS/Code");
    assert.equal(desktopExecutable("/Electron/code"), "/Electron/code");
  });

  it("leaves out only tests that exist, and none on Linux", () => {
    assert.deepEqual(leftOutOn("linux"), []);
    for (const place of leftOutOn("win32")) assert.ok(existsSync(path.join(ROOT, "test", place)), place);
    const slow = LANES.flat().find(({ name }) => name === "slow")!;
    const sandbox = [path.join(ROOT, "test/unit/sandbox")];
    assert.notDeepEqual(filesOf(slow, sandbox, "linux"), []);
    assert.deepEqual(filesOf(slow, sandbox, "darwin"), []);
  });
});
