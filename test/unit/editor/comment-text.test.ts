import assert from "node:assert/strict";
import { feedbackOf, lineMover, quoteOf } from "../../../src/editor/drafts/comment-text";

describe("line comments on a draft", () => {
  const text = "a\n}\nb\n}\nc\n";

  it("follow their lines, also repeated ones, through edits and other line endings", () => {
    assert.deepEqual(lineMover(text, `x\n}\n${text}`)({ start: 3, end: 4 }), { start: 5, end: 6 });
    assert.deepEqual(lineMover(text, "\uFEFFa\r\n}\r\nb\r\n}\r\nc\r\n")({ start: 0, end: 2 }), { start: 0, end: 2 });
  });

  it("stay in place on a rewritten line, and inside a file that has shrunk", () => {
    assert.deepEqual(lineMover(text, "x\na\n}\nB\n}\nc\n")({ start: 2, end: 2 }), { start: 3, end: 3 });
    assert.deepEqual(lineMover(text, "z")({ start: 2, end: 4 }), { start: 0, end: 0 });
  });

  it("give the agent each file, lines and code, in the order of the lines", () => {
    const remarks = [
      { start: 2, end: 3, quote: quoteOf(text, { start: 2, end: 3 }), bodies: ["Drop\nthis"] },
      { start: 0, end: 0, quote: "was", bodies: ["Why?"] },
    ];
    assert.equal(
      feedbackOf([{ path: "/p/a.js", text, remarks }], (file) => file.slice(3)),
      "2 comments on the draft:\n\na.js, line 1 (the quoted code has changed since):\n> was\nWhy?\n\n" +
        "a.js, lines 3-4:\n> b\n> }\nDrop\nthis",
    );
  });

  it("quote only the start of much code", () => {
    const long = `${"x".repeat(5000)}\n`.repeat(100).trimEnd();
    const remarks = [{ start: 0, end: 99, quote: long, bodies: ["No"] }];
    const feedback = feedbackOf([{ path: "a", text: long, remarks }], String);
    assert.match(feedback, /lines 1-100:\n(> x{400}…\n){40}> … and 60 more lines\nNo$/);
  });
});
