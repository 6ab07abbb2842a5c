import assert from "node:assert/strict";
import { mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { userInfo } from "node:os";
import path from "node:path";
import { cardOf, wholeText } from "../../../src/approvers/card";
import { typedReply } from "../../../src/approvers/channel";
import { MAY_HIDE_CODE } from "../../../src/approvers/masking";
import { asking } from "../../../src/gate/verdicts";
import { maskSecrets } from "../../../src/policy/secret-text";
import { DecisionLog } from "../../../src/log";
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
      for (const approval of names)
        assert.equal(projectWith({ approval }).policy().mode.current, mode, String(approval));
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
    const policies = [{ name: "soon", required_tools: ["write_file"], auto_approve_after: 0.01 }];
    const run = await runAgent(await playing({ calls: [WRITE] }, DONE), {
      project: secure({ policies }, ["someone-else"]),
    });
    assert.deepEqual([run.status, run.asked, run.project.has("lib/new.js")], ["failed", [], false]);
    assert.deepEqual(run.statuses(), ["denied"]);
  });

  it("needs approvers, and refuses bypass", () => {
    assert.match(secure({}, []).policy().error!, /needs approval.approvers/);
    assert.match(secure({ mode: "bypass" }).policy().error!, /does not let approvals be turned off/);
    assert.throws(() => secure().policy().mode.set("bypass_permissions"), /does not allow Bypass/);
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

  it("says where a mask hides code, and grants by the real rule", async () => {
    const project = projectWith({ approval: "presentation" });
    const calls = [
      write("key=abcd/a.js", "// -----BEGIN PRIVATE KEY-----\nwipe();\n"),
      write("key=abcd/b.js", "x\n"),
      WRITE,
    ];
    const run = await runAgent(await playing(...oneTurnEach(calls), DONE), {
      project,
      ask: async ({ always }) => ({
        choice: "always",
        grants: always!.grants.map((grant) => ({ ...grant, scope: "run" })),
      }),
    });
    assert.deepEqual(
      run.asked.map(({ policy }) => policy?.message),
      [MAY_HIDE_CODE, undefined],
    );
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

  async function cardFor(call: typeof WRITE, project = new Project()) {
    const run = await startAgent(await playing({ calls: [call] }, DONE), {
      project,
      ask: async () => ({ choice: "reject" }),
    });
    await run.result;
    return cardOf(run.asked[0], (await run.assent.backends()).cardContextFor("run"));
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

  it("shows no more of a secret file through a copy or a link", async () => {
    const project = new Project({ ".env": "DB=plain words\n" });
    symlinkSync(".env", project.path("notes"));
    for (const call of [{ tool: "copy_file", input: { src: ".env", dst: "lib/a.txt" } }, write("notes", "DB=x\n")]) {
      const { diff } = await cardFor(call, project);
      assert.match(diff!, /\+DB=\*\*\*/);
      assert.doesNotMatch(diff!, /plain/);
    }
  });

  it("shows no line of a key whose start is outside the hunk", async () => {
    const key = `-----BEGIN PRIVATE KEY-----\n${`${"Qk".repeat(32)}\n`.repeat(9)}-----END PRIVATE KEY-----\n`;
    const card = await cardFor(write("a.txt", `${key}new\n`), new Project({ "a.txt": key }));
    assert.deepEqual([/QkQk/.test(card.diff!), /\+new/.test(card.diff!), card.message], [false, true, undefined]);
    assert.equal((await cardFor(write("b.txt", key))).message, undefined);
  });

  it("says where a mask may hide code", async () => {
    for (const call of [
      command("regen '-----BEGIN PRIVATE KEY-----'; wipe"),
      command('TOKEN="a$(wipe)" regen'),
      command("regen cookie: crumbs; wipe"),
      write("a.js", "// -----BEGIN PRIVATE KEY-----\nwipe\nnow\n"),
    ])
      assert.equal((await cardFor(call)).message, MAY_HIDE_CODE, JSON.stringify(call));
    assert.equal((await cardFor(command(`regen --token ${TOKEN}`))).message, undefined);
  });

  it("holds every argument of any tool, and no password", () => {
    const subjectFor = (args: Record<string, unknown>) => {
      const call = { tool: "ops_run", args };
      const request = {
        id: "",
        kind: "call",
        callIds: [""],
        calls: [call],
        call,
        verdict: asking(""),
        otherOffers: [],
        offerFor: () => assert.fail(),
      } as const;
      return cardOf(request, { run: "", root: "", mask: (text) => maskSecrets(text, {}) }).subject;
    };
    assert.equal(subjectFor({ command: "ls", host: "prod" }), 'ls\n(host: "prod")');
    assert.match(subjectFor({ plan: "first\nsecond" }), /second/);
    assert.deepEqual(JSON.parse(subjectFor({ password: 'my "own" words', issue_key: "A-1" })), {
      password: "***",
      issue_key: "A-1",
    });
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
