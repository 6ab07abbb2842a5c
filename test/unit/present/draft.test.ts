import assert from "node:assert/strict";
import path from "node:path";
import { sizeText } from "../../../src/base/text";
import { describeRequest, detailsOf } from "../../../src/present/request";
import { draftRequest, ROOT } from "../../support/draft-request";

const at = (name: string) => path.join(ROOT, name);

describe("a draft's review in words", () => {
  it("counts files and commits, and never the optional output", () => {
    const { draft, files, label } = describeRequest(draftRequest(), ROOT);
    assert.equal(draft!.headline, "The draft is ready: 2 files, 1 commit");
    assert.equal(label, "Draft: 2 files, 1 commit");
    assert.deepEqual([files.map((file) => file.path), draft!.optional.length], [[at("a.ts"), at("b.ts")], 1]);
    assert.deepEqual(draft!.commits, ["1a2b3c4 Add a parser"]);
    assert.equal(
      describeRequest(draftRequest(), ROOT, new Set([at("a.ts")])).draft!.contents,
      "1 of 2 files, 1 commit",
    );
  });

  it("says how each check ended, and whether files changed after it", () => {
    const checks = [
      { command: "npm test", exitCode: 0, isOutdated: true },
      { command: "tsc\n: passed", exitCode: 2, isOutdated: false },
      { command: "make", isOutdated: false },
    ];
    assert.deepEqual(
      describeRequest(draftRequest({ checks })).draft!.checks.map(({ text }) => text),
      ["failed with exit code 2: tsc ⏎ : passed", "stopped: make", "passed, before later changes: npm test"],
    );
    assert.match(detailsOf(draftRequest({ checks: [] })), /Checks\n {2}- none was run/);
  });

  it("offers to bring it up to date until each conflicting file is left out", () => {
    const request = draftRequest({ conflicts: [at("a.ts")] });
    const { approve, conflicts } = describeRequest(request, ROOT).draft!;
    assert.deepEqual([approve, conflicts], ["Bring up to date", ["a.ts"]]);
    assert.equal(describeRequest(request, ROOT, new Set([at("a.ts")])).draft!.approve, "Apply");
  });

  it("rounds its disk use", () => {
    const sizes = [0, 999, 1000, 1250, 999_999, 12_345_678, 3.2e9].map(sizeText);
    assert.deepEqual(sizes, ["0 B", "999 B", "1 kB", "1.3 kB", "1 MB", "12 MB", "3.2 GB"]);
  });
});
