import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { Project } from "../project";
import { DONE, runAgent, useModel } from "./agent";

const KEY = "q7Zp2Lx9Vb4Nc8Rt5Yw1Hk3M";

describe("a known secret in a run", () => {
  const model = useModel();

  it("is masked in instructions, the selection, attached files, results and diagnostics", async () => {
    const project = new Project({ ".env": `API_KEY=${KEY}\n`, "AGENTS.md": `rule ${KEY}`, "a.txt": `file ${KEY}` });
    const calls = [
      { tool: "write_file", input: { path: "b.txt", content: "b" } },
      { tool: "execute_command", input: { command: "sed s/file/output/ a.txt" } },
    ];
    const selection = { text: `selected ${KEY}`, startLine: 1, endLine: 1 };
    const { assent } = await runAgent(model.playing({ calls }, DONE), {
      project,
      task: { text: "See @a.txt", activeFile: { path: project.path("a.txt"), selection } },
      watchProblems: () => ({ news: async () => [{ path: project.path("b.txt"), text: `error ${KEY}` }] }),
    });
    for (const lead of ["rule", "selected", "file", "output", "error"])
      assert.match(model.sent(), new RegExp(`${lead} \\[secret:\\w{8}\\]`));
    const runs = path.join(assent.storeFolder, "runs");
    const saved = readdirSync(runs).flatMap((name) => readFileSync(path.join(runs, name), "utf8").split("\n"));
    // The task keeps the selection as the user made it.
    assert.ok(!saved.some((line) => line.includes(KEY) && !line.includes('"type":"task"')));
    assert.ok(!model.sent().includes(KEY));
  });
});
