import assert from "node:assert/strict";
import path from "node:path";
import { shortSubject, withShortFolder } from "../../../src/approvers/short-folder";

describe("a command's folder, as it is shown", () => {
  const root = path.resolve("/project");
  const shown = (cwd: string) => withShortFolder({ command: "make", cwd }, root).cwd;

  it("is left out at the root, and relative below it", () => {
    assert.deepEqual([root, ".", path.join(root, "app")].map(shown), [undefined, undefined, "app"]);
  });

  it("shortens a logged path, and never a command", () => {
    const subject = path.join(root, "make");
    assert.equal(shortSubject({ tool: "write_file", subject }, root), "make");
    assert.equal(shortSubject({ tool: "execute_command", subject }, root), subject);
  });

  it("stays whole where a shorter one would name another place", () => {
    for (const cwd of [`${root}-other`, path.join(root, "~"), path.dirname(root), "link/.."])
      assert.equal(shown(cwd), cwd);
  });
});
