import assert from "node:assert/strict";
import { entryOf } from "../../../src/log/redact";
import { command, write } from "../../support/calls";
import { decided } from "../../support/decided";
import type { ScriptedCall } from "../../support/model-wire";
import { Project } from "../project";

describe("what a record keeps", () => {
  const project = new Project();
  const entry = (call: ScriptedCall, more = {}) => entryOf(decided(project.checker(), call, more), "cli", []);

  for (const [name, value, kept] of [
    ["count", 3, 3],
    ["dry", false, false],
    ["owner", null, null],
    ["pin_secret", 1234, "***"],
    ["title", "a".repeat(200), "a".repeat(200)],
    ["title", "a".repeat(201), "(201 characters)"],
    ["title", "a\nb", "(3 characters)"],
    ["body", "short", "(5 characters)"],
    ["labels", ["a"], "(5 characters of JSON)"],
  ] as const) {
    it(`${name} as ${String(kept).slice(0, 30)}`, () => {
      assert.deepEqual(entry({ tool: "jira", input: { path: "a", [name]: value } }).args, { [name]: kept });
    });
  }

  it("the commands around a here-document", () => {
    assert.equal(entry(command("cat <<A\n1\nA\ncat <<B\n2\nB\nls")).subject, "cat <<A\n…\nA\ncat <<B\n…\nB\nls");
  });

  it("no part of a secret that the cut goes through", () => {
    const { subject } = entry(command(`regen ${"a ".repeat(990)}ghp_${"b".repeat(30)} ${"c ".repeat(50)}`));
    assert.equal(subject.length, 2000);
    assert.match(subject, /a \*\*\* c .*…$/);
  });

  it("no short password among a command's words", () => {
    assert.doesNotMatch(JSON.stringify(entry(command("sshpass -p zzz regen"))), /zzz/);
  });

  it("a mark where a command's words were cut", () => {
    const partial = (words: number) => entry(command(`regen${" a".repeat(words - 1)}`)).partial;
    assert.deepEqual([partial(500), partial(501)], [undefined, true]);
  });

  it("one hash for a change, whether a file was left out of it or never in it", () => {
    const files = ["a", "b"].map((path) => ({ path, before: "1", after: "2", editable: true }));
    const hash = (more: object) => entry(write("a", "2"), more).diffHash;
    const alone = hash({ changes: { files: files.slice(0, 1) } });
    assert.equal(hash({ changes: { files }, edits: new Map([["b", null]]) }), alone);
    assert.notEqual(hash({ changes: { files } }), alone);
  });
});
