import assert from "node:assert/strict";
import { Project } from "../project";

describe("assent.mcpServers", () => {
  it("needs consent for each workspace server, and again after a change but not a reordering", async () => {
    const project = new Project();
    const policy = project.policy();
    const set = (kb: object) => {
      project.settings({ "assent.mcpServers": { kb } });
      policy.refresh();
      return [policy.entries.length, policy.unreviewed.length];
    };
    assert.deepEqual(set({ command: "kb", env: { A: "1", B: "2" } }), [0, 1]);
    await policy.consent.save(policy.unreviewed, []);
    assert.deepEqual(set({ env: { B: "2", A: "1" }, command: "kb" }), [1, 0]);
    assert.deepEqual(set({ command: "kb", env: { A: "1", B: "2" }, trusted: true }), [0, 1]);
  });

  it("names the file, the server's line and the cause of a fault", () => {
    const cases: [string, unknown, RegExp][] = [
      ["kb", { command: "x", argz: [] }, /"argz" is not a key. Did you mean args/],
      ["kb", { command: "x", headers: {} }, /"headers" go with "url"/],
      ["kb", { command: "x", url: "https://example.com" }, /either "command" or "url"/],
      ["kb", { command: "x", args: "-y" }, /args: it is not a list/],
      ["kb", { url: "ftp://example.com" }, /http or https/],
      ["kb", { command: "x", args: [" ".repeat(1000)] }, /too long to review/],
      ["my_kb", { command: "x" }, /lower-case letters/],
      ["web", { command: "x" }, /own tools/],
    ];
    for (const [name, server, cause] of cases) {
      const project = new Project();
      project.settings({ "assent.mcpServers": { fine: { command: "x" }, [name]: server } });
      const { error = "" } = project.policy();
      assert.match(error, /^\.vscode\/settings\.json, line [6-8]: /);
      assert.match(error, cause);
    }
  });
});
