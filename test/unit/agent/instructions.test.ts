import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { oneTurnEach, plan, read } from "../../support/calls";
import type { Files } from "../../support/folder";
import { Project } from "../project";
import { DONE, runAgent, useModel } from "./agent";

const skill = (description: string, more = "") => `---\ndescription: ${description}\n${more}---\nThe steps.\n`;

describe("what the model is told of a project", () => {
  const model = useModel();
  const { playing, sent } = model;
  const noticesOf = ({ events }: Awaited<ReturnType<typeof runAgent>>) =>
    events.flatMap((event) => (event.type === "notice" ? event.text : []));

  const choices: [Files, string][] = [
    [{ "AGENTS.md": "chosen", "CLAUDE.md": "spare" }, "AGENTS.md"],
    [{ "Claude.md": "\uFEFFchosen\r\n", ".github/copilot-instructions.md": "spare" }, "Claude.md"],
    [{ ".github/copilot-instructions.md": "chosen" }, ".github/copilot-instructions.md"],
  ];
  for (const [files, name] of choices)
    it(`has the instructions in ${name}, which the user sees named`, async () => {
      const run = await runAgent(await playing(DONE), { project: new Project(files) });
      assert.match(sent(), /:\nchosen/);
      assert.doesNotMatch(sent(), /spare/);
      assert.deepEqual(noticesOf(run), [`Instructions: ${name}`]);
    });

  it("has the user's own first, then those from the repository's top down", async () => {
    const project = new Project({ "CLAUDE.md": "TOP", "lib/AGENTS.md": "MIDDLE", "lib/app/AGENTS.md": "INNER" });
    project.home.write({ ".assent/AGENTS.md": "MINE" });
    await runAgent(await playing(DONE), { project, roots: [project.path("lib/app")] });
    assert.deepEqual(sent().match(/MINE|TOP|MIDDLE|INNER/g), ["MINE", "TOP", "MIDDLE", "INNER"]);
  });

  it("has nothing that a link above the workspace takes from another file", async () => {
    const project = new Project({ "lib/app/a": "" });
    symlinkSync(project.home.path("diary.txt"), project.path("AGENTS.md"));
    symlinkSync("../todo.txt", project.path("lib/AGENTS.md"));
    const run = await runAgent(await playing(DONE), { project, roots: [project.path("lib/app")] });
    assert.doesNotMatch(sent(), /dear|one\ntwo/);
    assert.equal(noticesOf(run).filter((text) => /is not used/.test(text)).length, 2);
  });

  it("has no secret file behind a link in Bypass mode either", async () => {
    const project = new Project();
    project.userSettings = { defaultMode: "bypass_permissions" };
    symlinkSync(".env", project.path("CLAUDE.md"));
    await runAgent(await playing(DONE), { project });
    assert.doesNotMatch(sent(), /TOKEN/);
  });

  it("gains a folder's instructions once it works there, but not a dependency's", async () => {
    const files = { "lib/CLAUDE.md": "FOLDER", "node_modules/p/AGENTS.md": "FOREIGN", "node_modules/p/a.js": "" };
    const calls = ["node_modules/p/a.js", "lib/main.js", "lib/util.js"].map(read);
    await runAgent(await playing(...oneTurnEach(calls), DONE), { project: new Project(files) });
    assert.deepEqual([sent(1).match(/FOLDER|FOREIGN/g), sent().match(/FOLDER|FOREIGN/g)], [null, ["FOLDER"]]);
  });

  it("has the descriptions of the skills that it may read and start", async () => {
    const project = new Project({
      ".agents/skills/a/SKILL.md": skill("FIRST"),
      ".claude/skills/b/SKILL.md": skill("SECOND. Use when: asked", "argument-hint: [page] [size]\n"),
      ".github/skills/c/SKILL.md": skill("MANUAL", "disable-model-invocation: true\n"),
      ".github/skills/d/SKILL.md": skill("DENIED"),
    });
    project.settings({ "assent.deny": ["read(.github/skills/d/**)"] });
    project.home.write({ ".claude/skills/e/SKILL.md": skill("MINE") });
    const file = project.home.path(".claude/skills/e/SKILL.md");
    const run = await runAgent(await playing({ calls: [read(file)] }, DONE), { project });
    assert.deepEqual(sent(0).match(/FIRST|SECOND|MANUAL|DENIED|MINE|The steps/g), ["MINE", "FIRST", "SECOND"]);
    assert.ok(sent(0).includes(`${file}: MINE`));
    assert.deepEqual([run.asked.length, /The steps/.test(sent())], [0, true]);
  });

  it("keeps its start when the mode changes, which comes as a note", async () => {
    const project = new Project();
    project.userSettings = { defaultMode: "plan" };
    await runAgent(await playing({ calls: [plan("Do so.")] }, DONE), { project });
    const [first, second] = model.server.requests.map(({ body }) => body);
    assert.deepEqual([second.tools, second.messages.slice(0, first.messages.length)], [first.tools, first.messages]);
    assert.match(second.messages.at(-1).content, /^Permission mode: Default/);
  });
});
