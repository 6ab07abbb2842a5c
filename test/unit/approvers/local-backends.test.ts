import assert from "node:assert/strict";
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { userInfo } from "node:os";
import path from "node:path";
import { cardOf, wholeText } from "../../../src/approvers/card";
import { typedReply } from "../../../src/approvers/channel";
import { DecisionLog } from "../../../src/gate/log";
import { command, oneTurnEach, read, write } from "../../support/calls";
import { DONE, runAgent, startAgent, useModel } from "../agent/agent";
import { Project } from "../project";

const WRITE = write("lib/new.js", "x\n");
const TOKEN = `ghp_${"a1".repeat(18)}`;

function projectWith(settings: object, files = {}) {
  const project = new Project(files);
  project.userSettings = { ...settings };
  return project;
}

describe("a backend's name", () => {
  const modes: [unknown[], string][] = [
    [["console", "Console", true, "yes", 1], "default"],
    [["none", false, "no", 0, "auto", "bypass"], "bypass_permissions"],
    [["plan"], "plan"],
    [["accept-edits", "accept_edits"], "accept_edits"],
  ];
  for (const [names, mode] of modes) {
    it(`${names.join(", ")}: the mode ${mode}`, () => {
      for (const approval of names) assert.equal(projectWith({ approval }).policy().mode, mode, String(approval));
    });
  }

  it("that is unknown lists the valid ones", () => {
    const valid =
      "console, plan, accept-edits, bypass, auto, agent, none, discord, http, presentation, secure, slack, telegram, webhook";
    assert.ok(
      projectWith({ approval: "slak" }).policy().error!.includes(`Did you mean slack? The backends are ${valid}.`),
    );
  });
});

describe("the secure backend", () => {
  const { playing } = useModel();
  const secure = (more = {}, approvers = [userInfo().username]) =>
    projectWith({ approval: { backend: "secure", approvers }, ...more });

  it("saves no grant, and chains its log", async () => {
    const run = await runAgent(await playing({ calls: [WRITE] }, DONE), {
      project: secure(),
      ask: async () => ({ choice: "always" }),
    });
    assert.deepEqual([run.statuses(), run.asked[0].always, run.project.has(".vscode")], [["done"], undefined, false]);
    assert.deepEqual(new DecisionLog(run.assent.storeFolder).verify().problem, undefined);
    assert.equal(new DecisionLog(run.assent.storeFolder).verify().chained, 1);
  });

  it("takes no answer from an account that is not listed, and none from a countdown", async () => {
    const policies = [{ name: "soon", required_tools: ["write_file"], auto_approve_after: 0 }];
    const run = await runAgent(await playing({ calls: [WRITE] }, DONE), {
      project: secure({ policies }, ["someone-else"]),
    });
    assert.deepEqual([run.status, run.asked, run.project.has("lib/new.js")], ["failed", [], false]);
  });

  it("needs approvers, and refuses bypass", () => {
    assert.match(secure({}, []).policy().error!, /needs approval.approvers/);
    assert.match(secure({ mode: "bypass" }).policy().error!, /does not let approvals be turned off/);
    assert.throws(() => secure().policy().setMode("bypass_permissions"), /does not allow Bypass/);
  });

  it("runs no call whose record cannot be written", async () => {
    const first = await runAgent(await playing({ calls: [read("todo.txt")] }, DONE), { project: secure() });
    const folder = path.join(first.assent.storeFolder, "log");
    for (const name of readdirSync(folder)) {
      rmSync(path.join(folder, name), { recursive: true });
      mkdirSync(path.join(folder, name));
    }
    const run = await runAgent(await playing({ calls: [WRITE] }, DONE), { project: first.project });
    assert.deepEqual([run.statuses(), run.project.has("lib/new.js")], [["failed"], false]);
  });
});

describe("the presentation backend", () => {
  const { playing } = useModel();

  it("masks secrets and the home folder in all that is shown, but writes the real text", async () => {
    const project = projectWith({ approval: "presentation" }, { "key.txt": `${TOKEN}\n` });
    const text = `${TOKEN} in ${project.home.root}\n`;
    const run = await runAgent(await playing({ text, calls: [read("key.txt"), write("copy.txt", text)] }, { text }), {
      project,
    });
    const shown = JSON.stringify([run.events, run.conversation.rows, run.asked]);
    assert.deepEqual(
      [shown.includes("a1a1"), shown.includes(project.home.root), project.read("copy.txt")],
      [false, false, text],
    );
    assert.equal(run.texts().join(""), "*** in ~\n*** in ~\n");
  });

  it("refuses critical calls, even in bypass mode", async () => {
    const project = projectWith({ approval: "presentation", mode: "bypass" });
    const run = await runAgent(
      await playing(...oneTurnEach([command("touch a"), read(".env"), command("ls"), WRITE]), DONE),
      { project },
    );
    assert.deepEqual(run.statuses(), ["denied", "denied", "done", "done"]);
  });
});

describe("a card", () => {
  const { playing } = useModel();

  async function cardFor(call: typeof WRITE) {
    const run = await startAgent(await playing({ calls: [call] }, DONE), { ask: async () => ({ choice: "reject" }) });
    await run.result;
    return cardOf(run.asked[0], (await run.assent.backends()).settingFor("run"));
  }

  it("holds a unified diff, and no secret", async () => {
    assert.equal(
      (await cardFor(write("todo.txt", `one\n${TOKEN}\n`))).diff,
      "--- a/todo.txt\n+++ b/todo.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+***\n",
    );
    assert.doesNotMatch(JSON.stringify(await cardFor(command(`regen --token ${TOKEN}`))), /a1a1/);
  });

  it("shows only the names in a secret file", async () => {
    assert.match(
      wholeText(await cardFor(write(".env", "DB=plain words\nmore words\n"))),
      /\n-TOKEN=\*\*\*\n\+DB=\*\*\*\n\+\*\*\*\n/,
    );
  });

  it("is approved by a whole word, and by no other text", async () => {
    const card = await cardFor(WRITE);
    const choices = [" Yes ", "always", "no, use tabs", "yes please", "ok but wait", "not yes", "nothing"].map((text) =>
      typedReply(text, card),
    );
    assert.deepEqual(choices, [
      { choice: "once" },
      { choice: "always" },
      { choice: "reject", feedback: "use tabs" },
      undefined,
      undefined,
      undefined,
      undefined,
    ]);
  });
});
