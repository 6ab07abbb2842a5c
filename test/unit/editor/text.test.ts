import assert from "node:assert/strict";
import { plain } from "../../../src/editor/plain";
import { notifierFor } from "../../../src/editor/review/desktop-notification";

describe("untrusted text in the editor", () => {
  it("forms no link and no icon, and reads the same", () => {
    const text = "[Reject](command:assent.approveOnce) $(check)";
    assert.doesNotMatch(plain(text), /\]\(|\$\(/);
    assert.equal(plain(text).replaceAll("\u2060", ""), text);
  });

  it("shows control and direction characters", () => {
    assert.equal(plain("a\u202Eb\rc\u001b"), "a<U+202E>b<U+000D>c<U+001B>");
  });

  it("stays out of a desktop notifier's script", () => {
    const message = `In "x" & <b>'y'</b>`;
    assert.deepEqual(
      notifierFor("darwin", message)[1].filter((arg) => arg.includes('"x"')),
      [message],
    );
    assert.ok(notifierFor("win32", message)[1].every((arg) => !arg.includes('"x"')));
    assert.equal(notifierFor("linux", message)[1].at(-1), `In "x"    b 'y' /b `);
  });
});
