import assert from "node:assert/strict";
import { contributes } from "../../../package.json";

describe("the extension's manifest", () => {
  it("binds no plain key", () => {
    for (const { key, mac } of contributes.keybindings) {
      for (const stroke of `${key} ${mac}`.split(" ")) assert.match(stroke, /(ctrl|cmd|alt)\+/);
    }
  });
});
