import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, readFileSync } from "node:fs";
import path from "node:path";
import { scratchFolder } from "../../../scripts/project";
import { Project } from "../../../src/engine/project";
import type { ApprovalRequest } from "../../../src/gate/approver";
import { DecisionLog } from "../../../src/log";
import { connect } from "../../../src/models/connect";
import { endpointOf } from "../../../src/models/endpoint";
import { utf8Documents } from "../../../src/workspace/documents";
import { Folder } from "../../support/folder";
import { ModelServer } from "../../support/model-server";

// Commit 76450fc wrote this, byte for byte, for a project at PLACEHOLDER. Never write it anew with later code.
//   "Tidy up": a subagent, an approved plan, four file tools, a failed command that was approved always, and a
//     rejected one. It was undone, and the undo was taken back.
//   "Write strictly": under the secure backend. It was undone.
//   "Wait for me": killed while a request waited.
const RECORDED: Record<"project" | "store", Record<string, string>> = JSON.parse(
  readFileSync(path.join(__dirname, "version-1.json"), "utf8"),
);
const PLACEHOLDER = "/tmp/placeholder/project";
const GRANTED = "sh -c 'echo 2 > count.txt; rm gone.txt; echo broken; exit 3'";
const BEFORE = {
  "notes.txt": "one\ntwo\n",
  "old.txt": "old\n",
  "from.txt": "moved\n",
  "count.txt": "1\n",
  "gone.txt": "gone\n",
};
const AFTER = { "notes.txt": "one\n2\n", "docs/new.md": "new\n", "to.txt": "moved\n", "count.txt": "2\n" };

// What version 1 derives from a path. It is spelled out here, so that a change to today's code cannot hide.
const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");
const storeName = (root: string) => `project-${sha256(root).slice(0, 16)}`;
const waitingBase = (root: string) => sha256(JSON.stringify([`${root}/late.txt`, "absent", 0, null]).repeat(2));

describe("data that version 1 stored", () => {
  let server: ModelServer;
  let home: Folder;
  let work: Folder;
  let asked: ApprovalRequest[];
  before(async () => (server = await ModelServer.start()));
  after(() => server.close());

  beforeEach(() => {
    home = new Folder(scratchFolder());
    work = new Folder(home.path("project"));
    asked = [];
    work.write(RECORDED.project);
    for (const file of Object.keys(RECORDED.project)) chmodSync(work.path(file), 0o644);
    execFileSync("git", ["init", "-q"], { cwd: work.root });
    const store = new Folder(home.path(`.assent/workspaces/${storeName(work.root)}`));
    for (const [file, text] of Object.entries(RECORDED.store)) {
      const moved = text.replaceAll(PLACEHOLDER, work.root).replace(waitingBase(PLACEHOLDER), waitingBase(work.root));
      // The log keeps its paths, since its hashes cover them. An owner names a process that has ended.
      if (file.startsWith("log/")) store.write({ [file]: text });
      else store.write({ [file]: file.endsWith(".owner") ? text.replace(/^\d+/, `${spawnSync("true").pid}`) : moved });
    }
  });

  function openWindow(settings = {}) {
    const project = new Project(
      {
        roots: [work.root],
        surface: "editor",
        settings: { layers: () => [{ source: "user settings", origin: "user", values: settings }] },
        documents: utf8Documents,
        approver: { ask: async (request) => (asked.push(request), { choice: "once" }), warn: assert.fail },
        ripgrep: "rg",
        model: async () => connect(endpointOf("openai-compatible/scripted", server.url), undefined),
      },
      { home: home.root, store: home.path(".assent"), environment: {} },
    );
    const [waiting, strict, tidy] = project.earlierRuns().map(({ id }) => id);
    return { project, waiting, strict, tidy, log: new DecisionLog(project.storeFolder) };
  }

  async function runCalls(project: Project, ...calls: [tool: string, input: object][]) {
    server.script(...calls.map(([tool, input]) => ({ calls: [{ tool, input }] })), { text: "Done." });
    const conversation = await project.start("Again");
    assert.deepEqual(await conversation.send({ text: "Again" }), { status: "done" });
    conversation.close();
  }

  const files = () =>
    Object.fromEntries(
      Object.keys({ ...BEFORE, ...AFTER }).flatMap((file) => (work.has(file) ? [[file, work.read(file)]] : [])),
    );

  it("keeps its mode, grants and consent", async () => {
    const { project, log } = openWindow();
    const { mode, declined, unreviewed } = project.config;
    assert.deepEqual(
      [mode.current, declined.map(({ value }) => value), unreviewed],
      ["dont_ask", ["run(make two)"], []],
    );
    await runCalls(
      project,
      ...[GRANTED, "make one", "make two"].map((command): [string, object] => ["execute_command", { command }]),
    );
    assert.deepEqual(
      log.read({ limit: 3 }).map(({ result }) => result),
      ["allowed", "allowed", "denied"],
    );
  });

  it("has its whole log read, and its chain verified and continued", async () => {
    const { project, log } = openWindow({ approval: { backend: "secure", approvers: ["me"] } });
    const lines = RECORDED.store["log/000001.jsonl"].split("\n").filter(Boolean);
    assert.deepEqual(
      log.read({}, assert.fail),
      lines.map((line) => JSON.parse(line)),
    );
    const head = "6f1c03261b2d2e6a4f5467ddd5fa4f3b81113849a2159e00088ec2db095ab532";
    assert.deepEqual(log.verify(), { problem: undefined, chained: 2, unchained: 10, head });
    await runCalls(project, ["read_file", { path: "notes.txt" }]);
    assert.deepEqual([log.verify().problem, log.verify().chained], [undefined, 3]);
  });

  it("lists its runs, and shows a finished one", async () => {
    const { project, tidy } = openWindow();
    assert.deepEqual(
      project.earlierRuns().map(({ title }) => title),
      ["Wait for me", "Write strictly", "Tidy up"],
    );
    const { rows, state } = await project.open(tidy);
    assert.equal(state, "idle");
    assert.deepEqual(
      rows.map((row) => (row.kind === "call" ? `${row.tool} ${row.status}` : "text" in row ? row.text : row.status)),
      [
        "Tidy up",
        ...["subagent", "read_file", "present_plan", "read_file"].map((tool) => `${tool} done`),
        ...["edit_file", "write_file", "delete_file", "move_file", "execute_command"].map((tool) => `${tool} done`),
        "execute_command rejected",
        "Tidied.",
        "done",
      ],
    );
    const calls = rows.filter((row) => row.kind === "call");
    const [failed, rejected] = calls.slice(-2);
    assert.deepEqual(
      [calls[1].agent, failed.exitCode, failed.output, failed.why, rejected.why],
      ["reader", "3", "broken", "you approved that it deletes gone.txt", "Not that one"],
    );
  });

  it("continues a finished run with all that the model was told", async () => {
    const { project, tidy } = openWindow();
    server.script({ text: "Yes." });
    assert.deepEqual(await (await project.open(tidy)).send({ text: "Is it tidy?" }), { status: "done" });
    assert.deepEqual(server.toolResults, [
      "They count to two.",
      "The user approved the plan. The mode is now Accept Edits. Carry it out.",
      "1\tone\n2\ttwo",
      `Changed ${work.path("notes.txt")}.`,
      `Created ${work.path("docs/new.md")}.`,
      `Deleted ${work.path("old.txt")}.`,
      `Moved ${work.path("from.txt")} to ${work.path("to.txt")}.`,
      "broken\n[Exit code 3]",
      "The user rejected this call, and nothing was done. They said: Not that one",
    ]);
    assert.equal((await openWindow().project.open(tidy)).rows.at(-2)?.kind, "text");
  });

  for (const meanwhile of [undefined, "mine\n"]) {
    it(`resumes a run that waited, and ${meanwhile ? "keeps a file that changed meanwhile" : "asks again"}`, async () => {
      // A new default takes over from the remembered mode.
      const { project, waiting } = openWindow({ defaultMode: "accept_edits", ask: ["write_file"] });
      if (meanwhile) work.write({ "late.txt": meanwhile });
      assert.equal(project.abandonedRuns()[0], waiting);
      const conversation = await project.open(waiting);
      assert.ok(conversation.wasWaiting);
      server.script({ text: "Done." });
      assert.deepEqual(await conversation.resume(), { status: "done" });
      assert.deepEqual([asked.length, work.read("late.txt")], meanwhile ? [0, meanwhile] : [1, "late\n"]);
    });
  }

  it("undoes file tools and a command, and takes that back", async () => {
    const { project, tidy } = openWindow();
    const journal = await project.journalOf(tidy);
    assert.deepEqual(
      [journal.undos().map(({ isRedo }) => isRedo), await journal.undoable()],
      [
        [false, true],
        ["4.0", "5.0", "6.0", "7.0", "8.0"],
      ],
    );
    const { call, conflicts, missed } = await journal.undo();
    assert.deepEqual([files(), work.has("docs"), conflicts, missed], [BEFORE, false, [], []]);
    await journal.undo({ call });
    assert.deepEqual(files(), AFTER);
  });

  it("takes back an undo that version 1 made", async () => {
    const { project, strict } = openWindow();
    assert.equal((await project.lastUndoneRun())?.id, strict);
    const journal = await project.journalOf(strict);
    await journal.undo({ call: journal.lastUndo()!.call });
    assert.equal(work.read("strict.txt"), "strict\n");
  });
});
