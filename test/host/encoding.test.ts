import assert from "node:assert/strict";
import { chmodSync, readFileSync, statSync } from "node:fs";
import { edit } from "../support/calls";
import { configure, execute, project, proposal, replaceIn, useAgent } from "./assent";

const FORMS: Record<string, (text: string) => Buffer> = {
  CRLF: (text) => Buffer.from(text.replaceAll("\n", "\r\n")),
  "mixed line endings": (text) => Buffer.from(text.replace("\n", "\r\n")),
  "no final newline": (text) => Buffer.from(text.trimEnd()),
  "a UTF-8 BOM": (text) => Buffer.from(`\uFEFF${text}`),
  "UTF-16": (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
};

describe("a file's form", () => {
  const agent = useAgent();
  const bytesOf = (file: string) => readFileSync(project().path(file));

  async function editAndApprove(file: string): Promise<void> {
    const told = agent.run(edit(file, "red\ngreen", "red\nblue"));
    const document = await proposal(file);
    assert.deepEqual(document.getText().trimEnd().split(/\r?\n/), ["café", "red", "blue"]);
    await replaceIn(document, "blue", "teal");
    await execute("assent.approveOnce");
    await told;
  }

  for (const [name, encode] of Object.entries(FORMS)) {
    it(`survives an edited proposal: ${name}`, async () => {
      const file = `${name}.txt`;
      project().write({ [file]: encode("café\nred\ngreen\n") });
      chmodSync(project().path(file), 0o750);
      const { mode } = statSync(project().path(file));
      await editAndApprove(file);
      assert.deepEqual(bytesOf(file), encode("café\nred\nteal\n"));
      assert.equal(statSync(project().path(file)).mode, mode);
    });
  }

  it("survives in the encoding that files.encoding names", async () => {
    await configure({ encoding: "windows1252" }, "files");
    try {
      project().write({ "named.txt": Buffer.from("café\nred\ngreen\n", "latin1") });
      await editAndApprove("named.txt");
      assert.deepEqual(bytesOf("named.txt"), Buffer.from("café\nred\nteal\n", "latin1"));
    } finally {
      await configure({ encoding: undefined }, "files");
    }
  });

  it("is left alone where the editor reads it in the wrong encoding", async () => {
    const bytes = Buffer.from("café\nred\ngreen\n", "latin1");
    project().write({ "unnamed.txt": bytes });
    const [told] = await agent.run(edit("unnamed.txt", "green", "blue"));
    assert.match(told!, /files\.encoding/);
    assert.deepEqual(bytesOf("unnamed.txt"), bytes);
  });
});
