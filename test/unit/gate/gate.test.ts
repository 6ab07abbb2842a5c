import assert from "node:assert/strict";
import { rmSync, symlinkSync } from "node:fs";
import { z } from "zod";
import { approverOf } from "../../../src/library/approvers";
import type { Answer, ApprovalRequest } from "../../../src/gate/approver";
import { eventually } from "../../support/eventually";
import { Project } from "../project";
import { openGate } from "./open-gate";

interface Asked {
  request: ApprovalRequest;
  settled: AbortSignal;
  answer(answer: Answer | Promise<Answer>): void;
}

function setUp(project = new Project()) {
  const asked: Asked[] = [];
  const edits = new Map<string, string>();
  const ask = (request: ApprovalRequest, settled: AbortSignal) =>
    new Promise<Answer>((answer) => asked.push({ request, settled, answer }));
  const warnings: string[] = [];
  const warn = (message: string) => void warnings.push(message);
  const { policy, tools, stop, call, decided } = openGate(project, { ask, edits: () => edits, warn });
  tools.unshift({
    name: "web_fetch",
    description: "",
    schema: z.object({ url: z.string() }),
    prepare: () => ({ apply: async () => "page" }),
  });
  const request = (index = 0) => eventually(() => asked[index] ?? assert.fail("not asked"));
  const write = (path = "lib/x.js") => call("write_file", { path, content: "new\n" });
  return { project, policy, decided, asked, edits, warnings, stop, call, request, write };
}

describe("the gate", () => {
  it("writes nothing until approved, and once means once", async () => {
    const { project, request, write } = setUp();
    const outcome = write();
    const first = await request();
    assert.equal(project.has("lib/x.js"), false);
    first.answer({ choice: "once" });
    assert.deepEqual(
      [(await outcome).status, project.read("lib/x.js"), first.settled.aborted],
      ["done", "new\n", true],
    );
    const again = write("lib/y.js");
    (await request(1)).answer({ choice: "reject", feedback: "not there" });
    assert.match((await again).text, /rejected.*not there/);
    assert.equal(project.has("lib/y.js"), false);
  });

  it("asks again where a restriction came after an approval that no person saw", async () => {
    const { project, request, write } = setUp();
    const outcome = write();
    const first = await request();
    project.settings({ "assent.policies": [{ name: "mine", required_tools: ["write_file"] }] });
    first.answer({ choice: "once", by: "the reviewer model", unseen: true });
    (await request(1)).answer({ choice: "reject" });
    assert.deepEqual([(await outcome).status, project.has("lib/x.js")], ["rejected", false]);
  });

  it("writes the edits of a program that approves", async () => {
    const project = new Project();
    const edits = () => new Map([[project.path("a.js"), "edited\n"]]);
    const { call } = openGate(project, approverOf({ ask: async () => ({ choice: "once" }), drafts: edits }));
    await call("write_file", { path: "a.js", content: "new\n" });
    assert.equal(project.read("a.js"), "edited\n");
  });

  it("keeps a raised risk that vanishes during the run", async () => {
    const project = new Project({ ".assent/config.yaml": "risk: { write_file: critical }\n" });
    const { request, write } = setUp(project);
    rmSync(project.path(".assent/config.yaml"));
    const outcome = write();
    const first = await request();
    first.answer({ choice: "reject" });
    await outcome;
    assert.equal(first.request.verdict.risk, "critical");
  });

  it("saves a grant that holds in a later window", async () => {
    const { project, request, write } = setUp();
    const outcome = write();
    (await request()).answer({ choice: "always" });
    await outcome;
    assert.deepEqual(JSON.parse(project.read(".vscode/settings.json")), { "assent.allow": ["edit(lib/**)"] });
    assert.equal((await setUp(project).write("lib/y.js")).status, "done");
  });

  it("keeps a grant for an outside folder out of the workspace", async () => {
    const { project, request, write } = setUp();
    const outcome = write("~/notes/b.md");
    (await request()).answer({ choice: "always" });
    await outcome;
    assert.deepEqual([(await setUp(project).write("~/notes/c.md")).status, project.has(".vscode")], ["done", false]);
  });

  it("ends a grant for the run with the run", async () => {
    const { project, request, write } = setUp();
    const outcome = write();
    const asked = await request();
    asked.answer({ choice: "always", grants: asked.request.otherOffers[0]!.grants });
    await outcome;
    assert.equal((await write("lib/y.js")).status, "done");
    assert.deepEqual(project.policy().entries, []);
  });

  it("lets waiting requests through after a grant", async () => {
    const { call, request } = setUp();
    const outcomes = [1, 2, 3].map((page) => call("web_fetch", { url: `https://example.com/${page}` }));
    await request(2);
    (await request()).answer({ choice: "always" });
    for (const { status } of await Promise.all(outcomes)) assert.equal(status, "done");
  });

  it("applies a new mode to a waiting request, and keeps the reviewer's edits", async () => {
    const { project, policy, edits, request, write } = setUp();
    const accepted = write();
    await request();
    edits.set(project.path("lib/x.js"), "mine\n");
    policy.mode.set("accept_edits");
    assert.deepEqual([(await accepted).status, project.read("lib/x.js")], ["done", "mine\n"]);
    const planned = write(".vscode/x.json");
    await request(1);
    policy.mode.set("plan");
    assert.equal((await planned).status, "denied");
  });

  it("obeys a deny rule that was saved while the request waited", async () => {
    const { project, request, write } = setUp();
    const outcome = write();
    const asked = await request();
    project.settings({ "assent.deny": ["edit(lib/**)"] });
    asked.answer({ choice: "once" });
    assert.deepEqual([(await outcome).status, project.has("lib/x.js")], ["denied", false]);
  });

  it("does not write where a link came to lead while the request waited", async () => {
    const { project, decided, request, write } = setUp();
    const outcome = write();
    const asked = await request();
    rmSync(project.path("lib"), { recursive: true });
    symlinkSync(project.home.root, project.path("lib"));
    asked.answer({ choice: "once" });
    assert.deepEqual([(await outcome).status, project.home.has("x.js")], ["failed", false]);
    assert.deepEqual(
      decided.map(({ result }) => result),
      ["rejected"],
    );
  });

  it("does not tell whether a secret file holds some text before the user agrees", async () => {
    const { call, request } = setUp();
    const outcome = call("edit_file", { path: ".env", old_string: "TOKEN=guess", new_string: "x" });
    (await request()).answer({ choice: "reject" });
    assert.equal((await outcome).status, "rejected");
  });

  it("does nothing when the approver fails or talks nonsense, or the run stops", async () => {
    const { project, stop, request, write } = setUp();
    const outcomes = [write(), write(), write()];
    await request(2);
    (await request(0)).answer(Promise.reject(new Error("gone")));
    (await request(1)).answer({ choice: "yes" } as never);
    await Promise.all([Promise.race(outcomes), eventually(async () => assert.ok((await request(1)).settled.aborted))]);
    await new Promise(setImmediate);
    stop.abort();
    const statuses = (await Promise.all(outcomes)).map(({ status }) => status);
    assert.deepEqual([statuses.sort(), project.has("lib/x.js")], [["cancelled", "failed", "rejected"], false]);
  });

  it("keeps what the reviewer typed into a secret file from the model", async () => {
    const { project, edits, request, write } = setUp();
    const outcome = write(".env");
    edits.set(project.path(".env"), "TOKEN=typed-by-hand\n");
    (await request()).answer({ choice: "once" });
    assert.doesNotMatch((await outcome).text, /typed-by-hand/);
    assert.equal(project.read(".env"), "TOKEN=typed-by-hand\n");
  });

  it("holds a review through broken settings, and ends the run at a new call", async () => {
    const { project, request, write } = setUp();
    const outcome = write();
    const asked = await request();
    project.write({ ".vscode/settings.json": '{ "assent.deny": oops' });
    assert.equal((await write("lib/y.js")).endsRun, true);
    assert.equal(asked.settled.aborted, false);
    asked.answer({ choice: "once" });
    await eventually(() => assert.ok(asked.settled.aborted));
    assert.equal(project.has("lib/x.js"), false);
    // Nothing tells of this repair.
    project.settings({});
    assert.equal((await outcome).status, "done");
  });

  it("tells the reviewer why nothing was written where the file changed meanwhile", async () => {
    const { project, edits, warnings, request, write } = setUp();
    const outcome = write("todo.txt");
    const asked = await request();
    edits.set(project.path("todo.txt"), "mine\n");
    project.write({ "todo.txt": "theirs\n" });
    asked.answer({ choice: "once" });
    assert.equal((await outcome).status, "failed");
    assert.match(warnings[0], /nothing was written/);
  });

  it("sends the agent to the grep tool, rather than ask for a search that meets a secret", async () => {
    const { call, asked } = setUp();
    assert.match((await call("execute_command", { command: "cat .e*v" })).text, /\.env.*Use the grep tool/);
    assert.equal(asked.length, 0);
  });

  it("asks for a granted check once more after a script changed unreviewed, also in a new window", async () => {
    const first = setUp();
    first.project.userSettings = { allow: ["@checks"], defaultMode: "accept_edits" };
    const editing = setUp(first.project);
    assert.equal((await editing.write("Makefile")).status, "done");
    const { call, request, asked } = setUp(first.project);
    const check = () => call("execute_command", { command: "source .venv/bin/activate" });
    const outcome = check();
    assert.match((await request()).request.verdict.reasons[0].because, /changed Makefile unreviewed/);
    (await request()).answer({ choice: "once" });
    await outcome;
    await check();
    assert.equal(asked.length, 1);
  });

  it("tests a rule typed by hand against the request", async () => {
    const { request, write } = setUp();
    void write();
    const { offerFor } = (await request()).request;
    assert.deepEqual(offerFor("edit(**/*.js)"), {
      label: "edit(**/*.js)",
      grants: [{ rule: "edit(**/*.js)", scope: "workspace", destination: ".vscode/settings.json" }],
    });
    assert.deepEqual(offerFor("edit(docs/**)"), { problem: "This rule would not allow the request." });
  });

  it("explains bad arguments to the model", async () => {
    assert.match((await setUp().call("write_file", { path: 3 })).text, /Invalid arguments/);
  });
});
