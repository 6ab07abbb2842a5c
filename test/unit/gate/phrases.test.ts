import assert from "node:assert/strict";
import { grouped } from "../../../src/present/phrases";

describe("phrases for a reviewer", () => {
  it("says a file verb once, and leaves other actions apart", () => {
    assert.deepEqual(grouped(["edits a", "creates n", "edits .env (a secret file)", "edits c", "runs x", "runs y"]), [
      "edits a, .env (a secret file) and c",
      "creates n",
      "runs x",
      "runs y",
    ]);
  });
});
