import assert from "node:assert/strict";
import fc from "fast-check";
import { MAX_FILE_BYTES } from "../../../src/workspace/file-state";
import { restoreEndings, withLineFeeds } from "../../../src/workspace/line-endings";
import { replaceText } from "../../../src/workspace/replace";
import { latin1Documents, markingDocuments } from "./editors";
import { approve, notes } from "./notes";

describe("a change to a file's text", () => {
  describe("encodings", () => {
    const marked = {
      "UTF-8": (text: string) => Buffer.from(`\uFEFF${text}`),
      "UTF-16 LE": (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le"),
      "UTF-16 BE": (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
    };
    for (const [name, encode] of Object.entries(marked)) {
      it(`keeps ${name} and its byte order mark`, async () => {
        const file = notes(encode("größe 🙂\r\nold\r\n"));
        const proposal = await file.edit("old", "new");
        assert.equal(proposal.changes.files[0]!.before, "größe 🙂\r\nold\r\n");
        await approve(proposal);
        assert.deepEqual(file.bytes(), encode("größe 🙂\r\nnew\r\n"));
        await approve(file.write("\uFEFFother\n"));
        assert.deepEqual(file.bytes(), encode("other\r\n"));
      });
    }

    it("edits a file that has two byte order marks", async () => {
      const file = notes("\uFEFF\uFEFFold\n");
      await approve(file.edit("old", "new"));
      assert.equal(file.text(), "\uFEFF\uFEFFnew\n");
    });

    it("gives the editor's byte order mark to new files only", async () => {
      const [old, fresh] = [notes("a\n", markingDocuments), notes(undefined, markingDocuments)];
      for (const file of [old, fresh]) await approve(file.write("b\n"));
      assert.deepEqual([old.text(), fresh.text()], ["b\n", "\uFEFFb\n"]);
    });

    const legacy = Buffer.from("señor\nprice 1\n", "latin1");

    it("refuses a legacy encoding that is read as UTF-8", async () => {
      await assert.rejects(notes(legacy).edit("1", "2"), /not in the encoding.*files\.encoding/);
    });

    it("keeps a legacy encoding that the editor knows, and refuses what it cannot hold", async () => {
      const file = notes(legacy, latin1Documents);
      await approve(file.edit("1", "2"));
      await assert.rejects(file.edit("2", "二"), /cannot hold/);
      assert.deepEqual(file.bytes(), Buffer.from("señor\nprice 2\n", "latin1"));
    });

    it("refuses a binary file, half a character and too much text", async () => {
      await assert.rejects(notes(Buffer.from([1, 0, 2])).write("a"), /not text.*3 bytes/);
      await assert.rejects(notes().write("\ud83d"), /cannot hold/);
      await assert.rejects(notes().write("a".repeat(MAX_FILE_BYTES + 1)), /too large/);
    });
  });

  describe("line endings", () => {
    const rewrites = [
      ["CRLF", "a\r\nb\r\n", "a\nc\nd\n", "a\r\nc\r\nd\r\n"],
      ["LF", "a\nb\n", "a\r\nc\r\n", "a\nc\n"],
      ["CR", "a\rb\r", "a\nc\n", "a\rc\r"],
      ["each ending of a mixed file", "a\r\nb\nc\r\n", "new\na\nb\nc\n", "new\r\na\r\nb\nc\r\n"],
      ["the endings of repeated lines", "x\n}\r\ny\n}\n", "x\n}\nz\ny\n}\n", "x\n}\r\nz\ny\n}\n"],
      ["a final newline", "a\r\n", "b", "b\r\n"],
      ["the lack of a final newline", "a\nb", "a\nc\n", "a\nc"],
      ["a carriage return that is data", "a\n", "1%\r2%\n", "1%\r2%\n"],
      ["what an empty file is given", "", "a\r\nb", "a\r\nb"],
      ["what a new file is given", undefined, "a\r\nb\n", "a\r\nb\n"],
    ] as const;
    for (const [name, before, content, after] of rewrites) {
      it(`keeps ${name} in a rewrite, as previewed`, async () => {
        const file = notes(before);
        const proposal = await file.write(content);
        await approve(proposal);
        assert.deepEqual([proposal.changes.files[0]!.after, file.text()], [after, after]);
      });
    }

    it("matches an edit of several lines in a CRLF file, and previews what it writes", async () => {
      const file = notes("red\r\ngreen\r\nblue\r\n");
      const proposal = await file.edit("red\ngreen", "red\nlime\nteal");
      await approve(proposal);
      assert.equal(file.text(), "red\r\nlime\r\nteal\r\nblue\r\n");
      assert.equal(proposal.changes.files[0]!.after, file.text());
    });

    const textWith = (...endings: string[]) =>
      fc
        .array(fc.constantFrom("a", "b", "c", ...endings), { maxLength: 30, size: "max" })
        .map((parts) => parts.join(""));
    const seeded = { seed: 7, numRuns: 2000 };

    it("restores any text from its LF form", () => {
      const holds = (text: string) => assert.equal(restoreEndings(text, withLineFeeds(text)), text);
      fc.assert(fc.property(textWith("\n", "\r\n", "\r"), holds), seeded);
    });

    it("changes nothing but endings", () => {
      const holds = (old: string, text: string) => assert.equal(withLineFeeds(restoreEndings(old, text)), text);
      fc.assert(fc.property(textWith("\n", "\r\n", "\r"), textWith("\n"), holds), seeded);
    });

    it("leaves every byte around an edit alone", () => {
      const holds = (head: string, tail: string) => {
        const edited = replaceText(`${head}<\r\n>${tail}`, { find: "<\n>", replaceWith: "$&", all: false });
        assert.equal(edited, `${head}$&${tail}`);
      };
      fc.assert(fc.property(textWith("\n", "\r\n", "\r"), textWith("\n", "\r\n", "\r"), holds), seeded);
    });
  });

  describe("a reviewer's draft", () => {
    it("is what gets written, and the model sees the difference", async () => {
      const file = notes("workers = 2\n");
      const result = await approve(file.edit("2", "16"), "workers = 8\n");
      assert.equal(file.text(), "workers = 8\n");
      assert.match(result, /user edited[^]*\n-workers = 16\n\+workers = 8\n/);
    });

    it("gets back the mark and mixed endings that a diff editor drops", async () => {
      const file = notes("\uFEFFa\r\nb\nc\r\n");
      await approve(file.edit("c", "d"), "a\nb\nmine\n");
      assert.equal(file.text(), "\uFEFFa\r\nb\nmine\r\n");
    });

    it("is no edit if only the diff editor changed it", async () => {
      const file = notes();
      assert.equal(await approve(file.write("\uFEFFa\r\nb\n"), "a\nb\n"), `Created ${file.path}.`);
      assert.equal(file.text(), "\uFEFFa\r\nb\n");
    });

    it("may drop the final newline, empty the file or revert everything", async () => {
      for (const draft of ["b", "", "a\n"]) {
        const file = notes("a\n");
        assert.match(await approve(file.write("b\n"), draft), /user edited/);
        assert.equal(file.text(), draft);
      }
    });

    it("is summed up when it is long", async () => {
      const result = await approve(notes().write("a\n"), `${"b".repeat(30_000)}\n`);
      assert.match(result, /too many to show, so read the file again\.$/);
    });

    it("reaches the model when it cannot be written", async () => {
      const file = notes("a\n");
      const proposal = await file.write("b\n");
      file.change("theirs\n");
      await assert.rejects(approve(proposal, "mine\n"), /nothing was written[^]*\n\+mine\n/);
      assert.equal(file.text(), "theirs\n");
    });
  });

  it("proposes 50,000 lines without touching the disk", async () => {
    const file = notes();
    const text = "line\n".repeat(50_000);
    assert.deepEqual((await file.write(text)).changes.files, [
      { path: file.path, before: undefined, after: text, editable: true },
    ]);
    assert.equal(file.project.has("notes.txt"), false);
  });
});
