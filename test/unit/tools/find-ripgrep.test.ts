import assert from "node:assert/strict";
import path from "node:path";
import { scratchFolder } from "../../../scripts/project";
import { findRipgrep } from "../../../src/tools/search/find-ripgrep";
import { Folder } from "../../support/folder";

describe("ripgrep, where npm installed none", () => {
  const folder = new Folder(scratchFolder());
  folder.write({ rg: "" });
  const found = (env: NodeJS.ProcessEnv) => findRipgrep({ env, platform: "linux", arch: "mips" });

  it("is the one that a variable names, or one on the PATH", () => {
    assert.equal(found({ ASSENT_RIPGREP: folder.path("rg") }), folder.path("rg"));
    assert.equal(found({ PATH: folder.root }), folder.path("rg"));
  });

  it("never depends on the current folder", () => {
    const program = found({ PATH: path.relative(".", folder.root) });
    assert.ok(path.isAbsolute(program));
    assert.notEqual(program, folder.path("rg"));
  });
});
