import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { generatedFiles } from "../../scripts/generated-files";
import { ROOT } from "../../scripts/project";

describe("the settings contribution, the YAML's schema and the page of families", () => {
  it("are what `npm run generate` makes", async () => {
    for (const [file, text] of Object.entries(await generatedFiles()))
      assert.equal(readFileSync(path.join(ROOT, file), "utf8"), text, file);
  });
});
