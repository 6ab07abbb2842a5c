import assert from "node:assert/strict";
import { rmSync, symlinkSync } from "node:fs";
import { edit, plan, write } from "../../support/calls";
import { Folder } from "../../support/folder";
import { DONE } from "../agent/agent";
import { APPLY, DEPENDENCIES, gitIn, namesIn, repository, useDrafting } from "./drafting";

const EDIT = edit("todo.txt", "two", "three");
const COMMIT = "git commit -qam Edit";
const EDITED = "one\nthree\n";
/** What is uncommitted, and the history. */
const stateOf = (folder: string) => [gitIn(folder, "status", "--short"), gitIn(folder, "log", "--format=%s")];
const COMMITTED = ["", "Edit\nStart"];

describe("a draft applies an edit and a commit", () => {
  const { open, model } = useDrafting();

  it("in each of several roots", async () => {
    const [project, other] = [repository(DEPENDENCIES), repository(DEPENDENCIES)];
    const { work, asked } = open(project, [APPLY], { roots: [project.root, project.path("lib"), other.root] });
    await work([EDIT, edit(other.path("todo.txt"), "two", "four"), `${COMMIT} && cd ${other.root} && ${COMMIT}`]);
    assert.deepEqual(
      asked[0]!.draft!.commits.map((commit) => commit.repository),
      [project.root, other.root],
    );
    assert.deepEqual([project.read("todo.txt"), other.read("todo.txt")], [EDITED, "one\nfour\n"]);
    assert.deepEqual([project.root, other.root].map(stateOf), [COMMITTED, COMMITTED]);
  });

  it("in a linked worktree, and leaves the main one alone", async () => {
    const project = repository();
    const tree = project.path("../tree");
    project.git("worktree", "add", "-b", "side", tree);
    await open(project, [APPLY], { roots: [tree] }).work([EDIT, COMMIT]);
    assert.deepEqual(
      [new Folder(tree).read("todo.txt"), stateOf(tree), stateOf(project.root)],
      [EDITED, COMMITTED, ["", "Start"]],
    );
  });

  function withSubmodule() {
    const project = repository();
    project.git("submodule", "add", repository().root, "part");
    project.git("commit", "-m", "Add");
    return project;
  }

  it("in a submodule, and in the repository around it", async () => {
    const project = withSubmodule();
    const { work, conversation } = open(project, [APPLY]);
    await work([edit("part/todo.txt", "two", "three"), `(cd part && ${COMMIT}) && git commit -qam Update`]);
    assert.deepEqual([stateOf(project.path("part")), stateOf(project.root)], [COMMITTED, ["", "Update\nAdd\nStart"]]);
    await conversation().journal.undo();
    assert.deepEqual(
      [stateOf(project.path("part")), stateOf(project.root)],
      [
        ["", "Start"],
        ["", "Add\nStart"],
      ],
    );
  });

  it("in a submodule that is opened by itself", async () => {
    const project = withSubmodule();
    await open(project, [APPLY], { roots: [project.path("part")] }).work([EDIT, COMMIT]);
    assert.deepEqual([project.read("part/todo.txt"), stateOf(project.path("part"))], [EDITED, COMMITTED]);
  });

  for (const [how, ignored] of [
    ["untracked", ""],
    ["ignored", "inner/\n"],
  ]) {
    it(`in a nested repository that is ${how}`, async () => {
      const project = repository({ ".gitignore": `.env\n${ignored}` });
      project.git("clone", repository().root, "inner");
      await open(project, [{ choice: "once", bring: ignored ? [project.path("inner")] : [] }]).work([
        edit("inner/todo.txt", "two", "three"),
        `cd inner && ${COMMIT}`,
      ]);
      assert.deepEqual([project.read("inner/todo.txt"), stateOf(project.path("inner"))], [EDITED, COMMITTED]);
    });
  }

  it("in a package of a monorepo, whose dependencies are at the top", async () => {
    const project = repository({ "packages/a/todo.txt": "one\ntwo\n", ...DEPENDENCIES });
    const { work, outputs } = open(project, [APPLY], { roots: [project.path("packages/a")] });
    await work([EDIT, `node -p 'require("p1/f5")' && ${COMMIT}`]);
    assert.deepEqual(
      [outputs[1], project.read("packages/a/todo.txt"), stateOf(project.root)],
      ["5\n[Exit code 0]", EDITED, COMMITTED],
    );
  });

  it("but only the edit where there is no git, and says so", async () => {
    const project = repository();
    rmSync(project.path(".git"), { recursive: true });
    const { work, asked } = open(project, [APPLY]);
    await work([EDIT, `git init -q && git add . && ${COMMIT}`]);
    assert.deepEqual([project.read("todo.txt"), project.has(".git")], [EDITED, false]);
    assert.deepEqual(asked[0]!.draft!.notes, ["Git's own data does not come along: .git."]);
  });

  it("where there is no commit yet", async () => {
    const project = repository();
    rmSync(project.path(".git"), { recursive: true });
    project.git("init", "-b", "main");
    await open(project, [APPLY]).work([EDIT, `git add . && ${COMMIT}`]);
    assert.deepEqual([project.read("todo.txt"), stateOf(project.root)], [EDITED, ["", "Edit"]]);
  });

  it("at a detached HEAD, with the commit on a new branch", async () => {
    const project = repository();
    project.git("switch", "--detach");
    await open(project, [APPLY]).work([EDIT, COMMIT]);
    assert.deepEqual([project.read("todo.txt"), stateOf(project.root)], [EDITED, [" M todo.txt", "Start"]]);
    assert.match(
      project.git("for-each-ref", "--format=%(refname:short) %(subject)"),
      /^assent-draft-\w+ Edit\nmain Start$/,
    );
  });

  it("in a root that is opened through a link", async () => {
    const project = repository(DEPENDENCIES);
    const link = project.path("../link");
    symlinkSync(project.root, link);
    await open(project, [APPLY], { roots: [link] }).work([
      edit(`${link}/todo.txt`, "two", "three"),
      `cd ${link} && ${COMMIT}`,
    ]);
    assert.deepEqual([project.read("todo.txt"), stateOf(project.root)], [EDITED, COMMITTED]);
  });

  it("and leaves the person's staged changes staged", async () => {
    const project = repository();
    project.write({ "README.md": "staged\n" });
    project.git("add", "README.md");
    project.write({ "README.md": "unstaged\n" });
    const meanwhile = () => (project.write({ "new.txt": "" }), project.git("add", "new.txt"), APPLY);
    await open(project, [meanwhile]).work([EDIT, "git commit -qm Edit todo.txt"]);
    assert.deepEqual(
      [stateOf(project.root), project.git("show", ":README.md")],
      [["MM README.md\nA  new.txt", "Edit\nStart"], "staged"],
    );
  });

  it("and says where the commit takes the person's staged changes along", async () => {
    const project = repository();
    project.write({ "README.md": "staged\n" });
    project.git("add", "README.md");
    const { work, asked } = open(project, [APPLY]);
    await work([EDIT, COMMIT]);
    assert.match(asked[0]!.draft!.notes.join(), /the diff does not show.*README.md/);
    assert.deepEqual([project.read("README.md"), stateOf(project.root)], ["staged\n", COMMITTED]);
  });

  it("of a subagent, which shares the draft", async () => {
    const project = repository();
    const { assent, asked, adopt } = open(project, [APPLY]);
    const subagent = { tool: "subagent", input: { task: "Edit.", permission_mode: "draft" } };
    const turns = [write("first", "1"), subagent, edit("first", "1", "2"), EDIT].map((call) => ({ calls: [call] }));
    const commit = { tool: "execute_command", input: { command: `git add . && ${COMMIT}` } };
    await adopt(await assent.start("Go.")).send(
      { text: "Go." },
      model.playing(...turns, DONE, { calls: [commit] }, DONE),
    );
    assert.deepEqual(
      [namesIn(asked[0]!, project.root), project.read("first"), stateOf(project.root)],
      [["first", "todo.txt"], "2", COMMITTED],
    );
  });

  it("after a plan was approved into it", async () => {
    const project = repository();
    project.userSettings = { defaultMode: "plan" };
    const review = () => (assert.deepEqual(stateOf(project.root), ["", "Start"]), APPLY);
    await open(project, [{ choice: "once", mode: "draft" }, review]).work([plan("Edit it."), EDIT, COMMIT]);
    assert.deepEqual([project.read("todo.txt"), stateOf(project.root)], [EDITED, COMMITTED]);
  });
});
