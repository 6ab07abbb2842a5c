import assert from "node:assert/strict";
import { maskWith, secretValues } from "../../../src/policy/secret-text";
import { oneLine, plural, visible } from "../../../src/base/text";

describe("text that is shown", () => {
  it("hides no control or direction character", () => {
    assert.equal(visible("é\u202eb\x1b\n\t"), "é<U+202E>b<U+001B>\n\t");
  });

  it("says where it was cut", () => {
    const lines = ["abcde", "abcdef", "a\nb"].map((text) => oneLine(text, 5));
    assert.deepEqual(lines, ["abcde", "abcd…", "a ⏎ b"]);
  });

  it("counts", () => assert.deepEqual([plural(1, "file"), plural(1200, "file")], ["1 file", "1,200 files"]));

  for (const [text, values, masked] of [
    ["first and second", ["second", "first"], "*** and ***"],
    ["a one-two-three b", ["two-three", "one-two", "two"], "a *** b"],
    ["a b", [""], "a b"],
  ] as const) {
    it(`masks ${JSON.stringify(values)} in ${text}`, () => assert.equal(maskWith(text, values), masked));
  }

  it("takes a secret variable's value from eight characters on", () => {
    assert.deepEqual(secretValues({ A_TOKEN: "12345678", B_TOKEN: "1234567", EDITOR: "12345678" }), ["12345678"]);
  });
});
