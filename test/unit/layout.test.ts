import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import path from "node:path";
import { Project } from "./project";

const ROOT = path.resolve(__dirname, "../..");

describe("the lint of the layout", () => {
  it("fails on each import that the layout forbids, and on no other", () => {
    const project = new Project({
      "src/base/a.ts": 'import type { B } from "./b";\nexport type A = B[];\n',
      "src/base/b.ts": 'import type { A } from "./a";\nexport interface B { a: A }\n',
      "src/gate/gate.ts": 'export const log = () => import("../log/log");\n',
      "src/log/log.ts": 'import "../base/a";\n',
      "src/library/library.ts": 'import "vscode";\n',
      "src/editor/editor.ts": 'import "vscode";\nimport "../library/library";\n',
      "src/cli/cli.ts": 'import "../editor/editor";\n',
      "src/unlisted/file.ts": 'import "../log/log";\n',
    });
    const program = path.join(ROOT, "node_modules/dependency-cruiser/bin/dependency-cruise.mjs");
    const args = [program, "src", "--config", path.join(ROOT, ".dependency-cruiser.mjs")];
    const { status, stdout } = spawnSync(process.execPath, args, { cwd: project.root, encoding: "utf8" });
    assert.notEqual(status, 0);
    assert.deepEqual(stdout.match(/(?<=error\S* )[\w-]+(?=\S*: )/g)?.sort(), [
      "folder-is-not-in-the-layout",
      "front-ends-stay-apart",
      "gate-imports-only-earlier-folders",
      "no-import-cycle",
      "only-editor-imports-vscode",
    ]);
  });
});
