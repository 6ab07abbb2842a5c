import assert from "node:assert/strict";
import { familiesPage } from "../../../src/shell/families";

describe("the page of families", () => {
  it("lists members under their own family", () => {
    const [, checks, local] = familiesPage().split("\n## ");
    assert.deepEqual(
      [checks.includes("`cargo test`"), local.includes("`git add`"), checks.includes("publish`")],
      [true, true, false],
    );
  });
});
