import assert from "node:assert/strict";
import { setImmediate } from "node:timers/promises";
import { confirm, Keyboard, type LineResult } from "../../../src/approvers/terminal-keyboard";

describe("the terminal's readers", () => {
  it("take turns, keep the keyboard between their questions, and leave the queue when withdrawn", async () => {
    const open: { prompt: string; answer: (line: LineResult) => void }[] = [];
    const keyboard = new Keyboard({
      drain: () => Promise.resolve(""),
      read: ({ prompt }) => new Promise((answer) => open.push({ prompt: prompt(), answer })),
    });
    const withdrawn = new AbortController();
    const answers = Promise.all([
      keyboard.claim(async (ask) => [await confirm(ask, "Discard?"), await confirm(ask, "Sure?")]),
      keyboard.claim((ask) => confirm(ask, "Withdrawn?"), withdrawn.signal),
      keyboard.claim((ask) => confirm(ask, "Approve?")),
    ]);
    withdrawn.abort();
    for (const [question, text] of Object.entries({ "Discard?": "y", "Sure?": "y", "Approve?": "n" })) {
      await setImmediate();
      assert.deepEqual(
        open.map(({ prompt }) => prompt),
        [`${question} [y/N] `],
      );
      open.pop()!.answer({ end: "entered", text, cursor: 0 });
    }
    assert.deepEqual(await answers, [[true, true], undefined, false]);
  });
});
