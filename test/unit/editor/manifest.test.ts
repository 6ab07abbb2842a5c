import assert from "node:assert/strict";
import { contributes } from "../../../package.json";
import { MODE_NAMES, MODES } from "../../../src/policy/modes";

describe("the extension's manifest", () => {
  it("lists the engine's modes", () => {
    const setting = contributes.configuration.properties["assent.defaultMode"];
    assert.deepEqual(setting.enum, MODE_NAMES);
    assert.deepEqual(
      setting.enumDescriptions,
      Object.values(MODES).map(({ description }) => description),
    );
  });

  it("binds no plain key", () => {
    for (const { key, mac } of contributes.keybindings) {
      for (const stroke of `${key} ${mac}`.split(" ")) assert.match(stroke, /(ctrl|cmd|alt)\+/);
    }
  });
});
