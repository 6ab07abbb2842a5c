import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { ROOT } from "../../../scripts/project";
import { snakeCase } from "../../../src/config/names";
import { OPTION_NAMES, optionNamed } from "../../../src/config/options";
import { configured } from "./configured";

describe("the page on configuration", () => {
  const page = readFileSync(path.join(ROOT, "docs/configuration.md"), "utf8");
  const block = (language: string) => page.split(`\`\`\`${language}`)[1]!.split("```")[0]!;

  it("has one row for each option", () => {
    const rows = page.split("\n").filter((line) => /^\|[^|]+\|[^|]*`assent\./.test(line));
    const keys = OPTION_NAMES.map((name) =>
      [optionNamed(name).group ?? [], snakeCase(name).replace("default_mode", "mode")].flat().join("."),
    );
    assert.deepEqual(rows.map((row) => row.split("`")[1]).sort(), keys.sort());
  });

  it("has an example that loads, and an error as it is worded", () => {
    const { policy } = configured({ user: block("yaml") });
    assert.deepEqual([policy.error, policy.warnings, policy.get("timeout")], [undefined, [], 300]);
    assert.equal(configured({ workspace: "permissions:\n  denied: [bash]" }).policy.error, block("text").trim());
  });
});
