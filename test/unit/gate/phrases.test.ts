import assert from "node:assert/strict";
import { commandResult, grouped } from "../../../src/present/phrases";

describe("phrases for a reviewer", () => {
  it("says a file verb once, and leaves other actions apart", () => {
    assert.deepEqual(grouped(["edits a", "creates n", "edits .env (a secret file)", "edits c", "runs x", "runs y"]), [
      "edits a, .env (a secret file) and c",
      "creates n",
      "runs x",
      "runs y",
    ]);
  });

  it("takes the exit code from Assent's line, not from what the command printed", () => {
    assert.deepEqual(commandResult("x\n[Exit code 0]\ny\n[Exit code 2]\n[A note.]"), {
      printed: "x\n[Exit code 0]\ny",
      exitCode: "2",
      notes: "\n[A note.]",
    });
    assert.deepEqual(commandResult("[No output.]\n[Exit code 0]"), { printed: "", exitCode: undefined, notes: "" });
    assert.deepEqual(commandResult("Started."), { printed: "Started.", exitCode: undefined, notes: "" });
  });
});
