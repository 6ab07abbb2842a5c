import assert from "node:assert/strict";
import { withRules } from "../../../src/config/edit-settings";

describe("adding several rules to a settings file", () => {
  const RULES = ["run(a *)", 'run(b "c d")', "edit(src/**)"];

  for (const [file, text] of [
    ["settings.json", ""],
    ["settings.json", '{ "assent.allow": [] }'],
    ["settings.json", '{\n  "assent.allow": "web_fetch"\n}\n'],
    ["settings.json", '{\r\n\t"assent.allow": [\r\n\t\t// Ours\r\n\t\t"run(a *)",\r\n\t],\r\n\t"other": 1\r\n}\r\n'],
    ["settings.json", '{\n    "assent.allow": ["web_fetch"] // Ours\n}\n'],
    ["a.code-workspace", '{\n  "folders": []\n}\n'],
  ]) {
    it(`gives what adding them one by one does, in ${JSON.stringify(text)}`, () => {
      const oneByOne = RULES.reduce((changed, rule) => withRules(changed, file, "allow", [rule]), text);
      assert.equal(withRules(text, file, "allow", RULES), oneByOne);
    });
  }
});
