import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { RuleEditor } from "../../../src/config/edit-rules";
import { configured } from "./configured";

const SETTINGS = ".vscode/settings.json";
const ENCODINGS: Record<string, (text: string) => Buffer> = {
  "Latin-1": (text) => Buffer.from(`// café\n${text}`, "latin1"),
  "UTF-16": (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  "UTF-16 with the high byte first and no mark": (text) => Buffer.from(text, "utf16le").swap16(),
  "UTF-32": (text) => Buffer.from([...text].map((letter) => `${letter}\0\0\0`).join("")),
  "UTF-8, cut short": (text) => Buffer.from(text.slice(0, -1)),
  "a merge conflict": (text) => Buffer.from(`<<<<<<< HEAD\n${text}\n=======\n{}\n>>>>>>> main\n`),
};
const FOREIGN =
  '{ "files.exclude": { "**/assets": true }, "git.openRepositoryInParentFolders": "ask", "task.x": [], "cmake.buildTask": [] }';
const OURS = ["assent.defaultMode", "ASSENT", "\\u0061ss\\u0065nt.model", "asent.deny", "ask", "ass\u200bent.risk"];

function loaded(bytes: Buffer) {
  const { project, open } = configured();
  mkdirSync(project.path(".vscode"), { recursive: true });
  writeFileSync(project.path(SETTINGS), bytes);
  return { project, config: open() };
}

describe("a settings file that cannot be read", () => {
  for (const [name, encoded] of Object.entries(ENCODINGS)) {
    it(`in ${name} is passed over where it has no Assent key, and is never rewritten`, async () => {
      const { project, config } = loaded(encoded(FOREIGN));
      assert.equal(config.error, undefined);
      assert.match(config.warnings.join(), /settings\.json.*has no Assent settings/);
      await assert.rejects(new RuleEditor(config).add("allow", "@checks", "workspace"), /UTF-8|line \d/);
      assert.deepEqual(readFileSync(project.path(SETTINGS)), encoded(FOREIGN));
    });

    it(`in ${name} stops the agent where it may have one`, () => {
      for (const key of name.startsWith("UTF-8") ? OURS : OURS.slice(0, -1))
        assert.match(loaded(encoded(`{ "${key}": ["bash"] }`)).config.error ?? key, /settings\.json.*(UTF-8|line \d)/);
    });
  }

  it("stops the agent at a misspelt restriction, whether or not the rest can be read", () => {
    for (const key of ['"asent_ask"', '"asentAsk"', '"asent.deny" /* mine */'])
      for (const end of ["}", ""])
        assert.match(loaded(Buffer.from(`{ ${key}: ["bash"] ${end}`)).config.error ?? key + end, /line 1/);
    assert.match(loaded(Buffer.from('{ "asent.de-ny": ["bash"] }')).config.error ?? "", /is not read/);
  });

  it("stops the agent where nobody can tell what it holds", () => {
    for (const bytes of [Buffer.alloc(40), gzipSync(FOREIGN), Buffer.from("\0GITCRYPT\0{x")])
      assert.match(loaded(bytes).config.error!, /not UTF-8/);
  });
});
