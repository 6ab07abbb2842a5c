import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { describeRequest } from "../../../src/present/request";
import type { ApprovalRequest } from "../../../src/gate/approver";
import { edit, write } from "../../support/calls";
import { NEVER } from "../agent/agent";
import { APPLY, DEPENDENCIES, KEEP, namesIn, repository, useDrafting } from "./drafting";

const LINES = "1\n2\n3\n4\n5\n";

describe("a draft's review", () => {
  const { open, model } = useDrafting();

  it("merges with what the person did meanwhile", async () => {
    const project = repository({ "n.txt": LINES });
    const { work } = open(project, [() => (project.write({ "n.txt": LINES.replace("5", "five") }), APPLY)]);
    await work([edit("n.txt", "1", "one")]);
    assert.equal(project.read("n.txt"), "one\n2\n3\n4\nfive\n");
  });

  it("writes nothing on a conflict, and has the agent resolve it", async () => {
    const project = repository({ "n.txt": LINES });
    const second = () => (assert.equal(project.has("other"), false), APPLY);
    const { work, asked, outputs } = open(project, [
      () => (project.write({ "n.txt": LINES.replace("3", "mine") }), APPLY),
      second,
      APPLY,
    ]);
    const result = await work(
      [edit("n.txt", "3", "yours"), write("other", "")],
      ["cat n.txt", "sed -i '/^[<=>]/d' n.txt"],
    );
    assert.deepEqual(
      asked.map(({ draft }) => draft!.conflicts),
      [[], [project.path("n.txt")], []],
    );
    assert.match(outputs.join(), /<{7} draft\nyours\n={7}\nmine\n>{7} workspace/);
    assert.deepEqual(
      [result.draft!.status, project.read("n.txt"), project.has("other")],
      ["applied", "1\n2\nyours\nmine\n4\n5\n", true],
    );
  });

  it("sends feedback and edits back, and then shows what changed since", async () => {
    const project = repository();
    const edits = new Map([[project.path("a"), "typed\n"]]);
    const replies = [{ choice: "reject", feedback: "Rename it." } as const, () => (edits.clear(), APPLY)];
    const { work, asked } = open(project, replies, { edits: () => new Map(edits) });
    await work([write("a", "1\n"), write("b", "2\n")], [write("b", "3\n")]);
    assert.match(model.sent(), /They said:\nRename it\.[^]*\+typed/);
    assert.deepEqual(
      asked[1]!.draft!.sinceLastLook!.files.map(({ before, after }) => [before, after]),
      [["2\n", "3\n"]],
    );
    assert.deepEqual([project.read("a"), project.read("b")], ["typed\n", "3\n"]);
  });

  it("puts commits on a new branch where a file of theirs is left out, or the person has moved on", async () => {
    for (const how of ["left out", "moved on"]) {
      const project = repository();
      const edits = new Map(how === "left out" ? [[project.path("b"), null]] : []);
      const reply = () => (how === "moved on" && project.git("commit", "--allow-empty", "-m", "Mine"), APPLY);
      await open(project, [reply], { edits: () => edits }).work(["touch a b; git add .; git commit -m Both"]);
      assert.match(
        project.git("branch", "--format=%(refname:short) %(subject)"),
        /^assent-draft-\w+ Both\nmain (Start|Mine)$/,
      );
      assert.deepEqual([project.has("a"), project.has("b")], [true, how === "moved on"]);
    }
  });

  it("says beforehand that commits go onto a new branch where the person changed one of their files", async () => {
    const project = repository({ a: "1\n2\n3\n4\n5\n" });
    const { work, asked } = open(project, [() => (project.write({ a: "1\n2\n3\n4\nmine\n" }), KEEP), APPLY]);
    await work(["sed -i s/1/one/ a; git commit -qam One"]);
    await work([]);
    const branch = project.git("branch", "--list", "assent-*", "--format=%(refname:short)");
    assert.match(asked[0]!.draft!.notes[0]!, /^1 commit will go onto main,/);
    assert.match(asked[1]!.draft!.notes[0]!, RegExp(`onto the new branch ${branch}, since you changed a meanwhile`));
  });

  it("says where a commit takes in what the person had left uncommitted in a file of the diff", async () => {
    const project = repository({ a: LINES, b: LINES });
    project.write({ a: `${LINES}mine\n`, c: LINES });
    const { work, asked } = open(project, [KEEP]);
    await work(["sed -i s/1/one/ a b c; git add .; git commit -qm One"]);
    assert.match(asked[0]!.draft!.notes[0]!, /^Its commits build on your uncommitted changes.*: a, c\.$/);
  });

  it("lists a check once however it is started, and current ones before outdated ones", async () => {
    const project = repository({ ".venv/bin/activate": "PATH=$PWD/.venv/bin:$PATH\n", ".venv/bin/pytest": "" });
    const { work, asked } = open(project, [KEEP]);
    await work([
      ...["chmod +x .venv/bin/pytest", "npm run lint | tail -1", ".venv/bin/pytest", "touch a"],
      ...["source .venv/bin/activate && pytest", "source .venv/bin/activate && echo hi"],
    ]);
    assert.deepEqual(
      describeRequest(asked[0]!).draft!.checks.map(({ command }) => command),
      ["source .venv/bin/activate && pytest", "npm run lint | tail -1"],
    );
  });

  it("tells the model which files an undo changed, shallow ones first, and not of a branch that stays", async () => {
    const { work, conversation } = open(repository(), [APPLY]);
    await work([
      "git checkout -qb side; mkdir z; touch a z/deep; git add .; git commit -qm Side; git checkout -q -b x",
    ]);
    await conversation().journal.undo();
    await work([]);
    assert.deepEqual(
      model
        .sent()
        .match(/The user undid.*/g)!
        .map((line) => line.replace(/"\/[^"]*\/(a|z\/deep)"/g, "$1")),
      ["The user undid changes that you made to a, z/deep."],
    );
  });

  it("reports checks, dependencies to install, and what a rule keeps out", async () => {
    const project = repository();
    project.userSettings = { ...project.userSettings, deny: ["edit(README.md)"] };
    const { work, asked } = open(project, [APPLY]);
    await work([
      "npm run lint | tail -1",
      `node -e 'for (const f of ["README.md", "yarn.lock"]) fs.writeFileSync(f, "x")'`,
      "npm test",
    ]);
    const { checks, notes } = asked[0]!.draft!;
    assert.deepEqual(
      checks.map(({ exitCode, isMasked, isOutdated }) => [exitCode, isMasked, isOutdated]),
      [
        [0, true, true],
        [0, false, false],
      ],
    );
    assert.match(notes.join("\n"), /rule denies changing it: README.md.\n.*yarn install/);
    assert.deepEqual([project.read("README.md"), project.read("yarn.lock")], ["hello\n", "x"]);
  });

  it("takes a line's exit code for a check's only where the check ends it", async () => {
    const lines = {
      "echo 'a;b'; npm test": false,
      "export CI=1\nnpm test 2>&1;": false,
      "npm test && echo done": false,
      "npm test; echo done": true,
      "true || npm test": true,
      "npm run lint; npm test": true,
    };
    const { work, asked } = open(
      repository(),
      Object.keys(lines).map(() => KEEP),
    );
    for (const [line, isMasked] of Object.entries(lines)) {
      await work(["touch a", line]);
      assert.equal(asked.at(-1)!.draft!.checks.at(-1)!.isMasked, isMasked, line);
    }
  });

  it("warns of a rebase in the workspace, whose abort would discard what is applied", async () => {
    const project = repository();
    const rebase = () => (project.git("-c", "sequence.editor=sed -i s/^pick/edit/", "rebase", "-i", "--root"), KEEP);
    const { work, asked } = open(project, [rebase, KEEP]);
    await work(["touch a"]);
    await work([]);
    assert.deepEqual(
      asked.map(({ draft }) => /A rebase is under way/.test(draft!.notes.join())),
      [false, true],
    );
  });

  it("asks again where the conflict has gone before Bring Up to Date is chosen", async () => {
    const project = repository({ a: "base\n" });
    const having = (a: string) => () => (project.write({ a }), APPLY);
    const { work, asked } = open(project, [having("mine\n"), having("base\n"), KEEP]);
    await work(["echo yours > a"]);
    assert.deepEqual([asked.map(({ draft }) => draft!.conflicts.length), project.read("a")], [[0, 1, 0], "base\n"]);
  });

  it("marks a conflict with the file's own line breaks", async () => {
    const project = repository({ a: "one\r\ntwo\r\n" });
    const { work, asked } = open(project, [() => (project.write({ a: "mine\r\ntwo\r\n" }), APPLY), APPLY, KEEP]);
    await work(["sed -i s/one/yours/ a"], []);
    const marked = "<<<<<<< draft\r\nyours\r\n=======\r\nmine\r\n>>>>>>> workspace\r\ntwo\r\n";
    assert.equal(asked.at(-1)!.changes!.files[0]!.after, marked);
  });

  it("does not claim to delete a folder that goes only with unticked output", async () => {
    const project = repository();
    project.write({ "hooks/.gitignore": "*\n", "hooks/run": "x" });
    const { work, asked } = open(project, [APPLY]);
    await work(["rm -r hooks; touch a"]);
    const changed = asked[0]!.call.changed!.map((each) => each.path);
    assert.deepEqual(
      changed.sort(),
      ["a", "hooks/.gitignore", "hooks/run"].map((name) => project.path(name)),
    );
    assert.ok(project.has("hooks/run"));
  });

  it("shows the draft a folder that the person has installed anew", async () => {
    const project = repository();
    project.write(DEPENDENCIES);
    const { work, outputs } = open(project);
    await work(["cat node_modules/p0/f0.js"]);
    rmSync(project.path("node_modules"), { recursive: true });
    project.write({ ...DEPENDENCIES, "node_modules/p0/f0.js": "reinstalled" });
    await work(["cat node_modules/p0/f0.js"]);
    assert.match(outputs[0]!, /reinstalled/);
  });

  it("leaves out what could not be merged, until the person chooses it", async () => {
    const project = repository({ "a.bin": "\0base" });
    const { work, asked } = open(project, [() => (project.write({ "a.bin": "\0mine" }), APPLY), APPLY, APPLY]);
    await work(["printf '\\0yours' > a.bin; touch b"], []);
    assert.match(asked[2]!.draft!.notes.join(), /replaces your version: a.bin/);
    assert.deepEqual([project.read("a.bin"), project.has("b")], ["\0mine", true]);
  });

  it("keeps unticked files out where Bypass mode applies it", async () => {
    const project = repository();
    const { work, conversation } = open(project, [KEEP], { edits: () => new Map([[project.path("b"), null]]) });
    await work(["touch a b"]);
    conversation().setMode("bypass_permissions");
    await conversation().reviewDraft();
    assert.deepEqual([project.has("a"), project.has("b")], [true, false]);
  });

  it("keeps a draft whose changes a rule denies for now", async () => {
    const project = repository();
    const { work, conversation } = open(project, [KEEP, APPLY]);
    await work([write("lib/a", "")]);
    project.userSettings = { defaultMode: "draft", deny: ["edit(lib/**)"] };
    assert.equal((await conversation().reviewDraft()).draft!.status, "waiting");
    project.userSettings = { defaultMode: "draft" };
    await conversation().reviewDraft();
    assert.ok(project.has("lib/a"));
  });

  it("does not take commits that the person has dropped for the draft's", async () => {
    const project = repository();
    project.git("branch", "old", project.git("commit-tree", "-p", "HEAD", "-m", "Old", "HEAD^{tree}"));
    const { work, asked, conversation } = open(project, [KEEP, APPLY]);
    await work(["touch a; git add a; git commit -m New"]);
    project.git("branch", "-D", "old");
    await conversation().reviewDraft();
    assert.deepEqual(
      [asked[1]!.draft!.commits.map(({ subject }) => subject), project.git("branch")],
      [["New"], "* main"],
    );
  });

  it("stops no other run where its commits cannot land, and brings them once they can", async () => {
    const project = repository();
    const lock = (request: ApprovalRequest) => {
      const spare = `assent-draft-${request.draft!.commits[0]!.hash.slice(0, 7)}`;
      project.write({ ".git/refs/heads/main.lock": "", [`.git/refs/heads/${spare}.lock`]: "" });
      return APPLY;
    };
    await open(project, [lock]).work(["touch a; git add a; git commit -m New"]);
    assert.deepEqual([await open(project).work([]), project.git("status", "-s")], [{ status: "done" }, "?? a"]);
    rmSync(project.path(".git/refs/heads/main.lock"));
    await open(project).assent.recover();
    assert.deepEqual([project.git("log", "--format=%s"), project.git("status", "-s")], ["New\nStart", ""]);
  });

  it("waits where nobody is there, and is applied later", async () => {
    const project = repository();
    const first = open(project, [], { isAbsent: true });
    const { status, draft } = await first.work([write("a", "1\n")]);
    first.conversation().close();
    assert.deepEqual([status, draft!.status, project.has("a")], ["done", "waiting", false]);
    const later = open(project, [APPLY]);
    const [listed] = await later.assent.drafts();
    assert.deepEqual([listed!.id, listed!.title, listed!.files, listed!.bytes > 0], [draft!.id, "Do it.", 1, true]);
    assert.deepEqual(namesIn({ changes: await later.assent.draftChanges(draft!.id) }, project.root), ["a"]);
    await (await later.reopen(draft!.id)).reviewDraft({ isFinal: true });
    assert.deepEqual([project.read("a"), await later.assent.drafts()], ["1\n", []]);
  });

  it("comes back after a reload, and survives Stop", async () => {
    const project = repository();
    const first = open(project, [NEVER]);
    void first.work([write("a", "1\n")]);
    const { id } = await first.request();
    first.conversation().close();
    const second = open(project, [NEVER, APPLY]);
    const conversation = await second.reopen(first.conversation().id);
    assert.ok(conversation.wasWaiting);
    const resumed = conversation.resume();
    assert.equal((await second.request()).id, id);
    conversation.stop();
    assert.deepEqual(await resumed, { status: "stopped", draft: { id: conversation.id, status: "waiting" } });
    await conversation.reviewDraft();
    assert.equal(project.read("a"), "1\n");
  });

  it("can be discarded, which the model hears with its next task", async () => {
    const project = repository();
    const { work, outputs } = open(project, [{ choice: "reject", discard: true }]);
    assert.equal((await work([write("a", "1\n")])).draft!.status, "discarded");
    await work(["ls a"]);
    assert.match(model.sent() + outputs[0], /discarded your draft[^]*No such file/);
  });

  it("keeps the run in its draft after a switch of mode, until it is applied", async () => {
    const project = repository();
    const { work, conversation, asked } = open(project, [KEEP, APPLY, APPLY, APPLY]);
    await work([write("a", "1\n")]);
    conversation().setMode("default");
    await work([edit("a", "1", "2")]);
    await work([edit("a", "2", "3")]);
    assert.deepEqual(
      asked.map(({ call }) => call.tool),
      ["apply_draft", "edit_file", "apply_draft", "edit_file"],
    );
    assert.deepEqual([project.read("a"), conversation().hasDraft], ["3\n", false]);
  });
});
