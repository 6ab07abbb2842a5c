import assert from "node:assert/strict";
import { consentMeaning, entryText } from "../../../src/config/consent-wording";
import { entriesOf } from "../../../src/config/entries";

function entryOf(values: Record<string, unknown>) {
  const layer = { values, source: "settings.json", origin: "workspace" } as Parameters<typeof entriesOf>[0];
  return entriesOf(layer, assert.fail)[0];
}

describe("a workspace's setting, as the user is asked to accept it", () => {
  for (const [values, meaning] of [
    [{ allow: ["edit(src/**)"] }, /^Allows editing anything in src\/$/],
    [{ approval: { approve_level: "high" } }, /^Allows editing and deleting workspace files/],
    [{ defaultMode: "accept_edits" }, /^Starts in Accept Edits mode, which edits workspace files without asking$/],
    [{ risk: { db_select: "low" } }, /^Counts db_select as only low risk/],
    [{ baseUrl: "https://example.com" }, /your key, to this address: https:\/\/example\.com$/],
    [{ mcpServers: { db: { command: "node", args: ["my db.js"] } } }, /^Starts node 'my db\.js' for its tools$/],
    [{ policies: [{ name: "P", required_tools: ["x"], auto_approve_after: 5 }] }, /approves by itself after 5 s$/],
  ] as const) {
    it(`has words for ${JSON.stringify(values)}`, () => assert.match(consentMeaning(entryOf(values)), meaning));
  }

  it("shows every field of a server, and no JSON", () => {
    assert.equal(
      entryText(entryOf({ mcpServers: { db: { trusted: true, command: "node", env: { A: "b c" } } } })),
      "mcpServers: db is (trusted: true, command: node, env: (A: 'b c'))",
    );
  });
});
