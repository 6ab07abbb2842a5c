import assert from "node:assert/strict";
import { namesIn } from "../../../src/shell/options";
import { TABLES } from "../../../src/shell/programs";
import { Project } from "../project";
import { effectsOf, withSubcommands } from "./notation";

describe("the program tables", () => {
  const project = new Project();

  it("have each name once", () => {
    const names = TABLES.flatMap((table) => Object.keys(table).flatMap(namesIn));
    assert.deepEqual(
      names.filter((name, at) => names.indexOf(name) !== at),
      [],
    );
  });

  for (const [name, top] of TABLES.flatMap((table) => Object.entries(table))) {
    it(name, () => {
      for (const [program, platform] of [
        [top, "linux"],
        [top.bsd ?? {}, "darwin"],
      ] as const) {
        const examples = withSubcommands(program).flatMap(({ examples = {} }) => Object.entries(examples));
        assert.ok(examples.length > 0 || platform === "darwin", "It has no example.");
        const found = examples.map(([line]) => [line, effectsOf(project, line, { platform })]);
        assert.deepEqual(Object.fromEntries(found), Object.fromEntries(examples));
      }
      for (const { flags, enters, data, reads, lists, searches, writes, deletes, mentions } of withSubcommands(top)) {
        const options = [flags, enters, data, reads, lists, searches, writes, deletes, mentions].flatMap(namesIn);
        assert.deepEqual(
          options.filter((option, at) => options.indexOf(option) !== at),
          [],
          "An option has two roles.",
        );
      }
    });
  }
});
