import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { familiesPage } from "../../../src/shell/families";

describe("the page of families", () => {
  it("is what `npm run generate` makes of the tables", () => {
    assert.equal(readFileSync(path.join(__dirname, "../../../docs/families.md"), "utf8"), familiesPage());
  });

  it("lists members under their own family", () => {
    const [, checks, local] = familiesPage().split("\n## ");
    assert.deepEqual(
      [checks.includes("`cargo test`"), local.includes("`git add`"), checks.includes("publish`")],
      [true, true, false],
    );
  });
});
