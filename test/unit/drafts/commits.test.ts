import assert from "node:assert/strict";
import { APPLY, KEEP, repository, useDrafting } from "./drafting";

const COMMIT = "echo 1 > a; git add a; git commit -qm Work";

describe("a draft's commits", () => {
  const { open, model } = useDrafting();

  /** The agent works, the person acts while the draft waits, and then applies it. */
  async function applied(line: string, meanwhile: string[] = [], project = repository()) {
    const { work, conversation, asked, notices } = open(project, [KEEP, APPLY]);
    await work([line]);
    for (const words of meanwhile) project.git(...words.split(" "));
    await conversation().reviewDraft();
    return { project, before: asked[1]!.draft!.notes.join("\n"), after: notices.join("\n") };
  }

  it("on a branch that the agent left are named with their files, which are not written", async () => {
    const { project, before, after } = await applied(`git switch -qc feat; ${COMMIT}; git switch -q main`);
    assert.match(before, /^1 commit will go onto the new branch feat only.*not written to the workspace: a\.$/);
    assert.equal(after, "1 commit went onto the new branch feat, since the agent committed on the branch feat.");
    assert.deepEqual([project.has("a"), project.git("show", "feat:a")], [false, "1"]);
  });

  it("name a file that only a merge changes", async () => {
    const merge = "git merge -q --no-ff --no-commit side; echo 2 > b; git add b; git commit -qm Merge";
    const { before } = await applied(
      `git switch -qc side; ${COMMIT}; git switch -qc feat main; ${merge}; git switch -q main`,
    );
    assert.match(before, /new branch feat only.*: a, b\.$/);
  });

  it("go onto another branch that they continue", async () => {
    const { project, before, after } = await applied(COMMIT, ["switch -c other"]);
    assert.match(before, /began on main, but the workspace is now on other.*\n1 commit will go onto other,/);
    assert.match(after, /^1 commit went onto other\./);
    assert.deepEqual(
      [project.git("branch", "--format=%(refname:short) %(subject)"), project.git("status", "-s")],
      ["main Start\nother Work", ""],
    );
  });

  for (const [why, line, meanwhile] of [
    ["release has commits that the draft lacks", COMMIT, ["switch -c release", "commit --allow-empty -m Mine"]],
    ["the draft builds on commits that old lacks", COMMIT, ["switch -c old HEAD~"]],
    ["the workspace is on no branch", COMMIT, ["switch --detach"]],
    ["the agent rewrote the history of main", "git commit -q --amend --allow-empty -m Other", []],
  ] as const)
    it(`go onto a new branch, and say before and after that ${why}`, async () => {
      const project = repository();
      project.git("commit", "--allow-empty", "-m", "Second");
      const { before, after } = await applied(line, [...meanwhile], project);
      const where = `the new branch ${project.git("branch", "--list", "assent-*").trim()}, since ${why}.`;
      assert.ok(before.includes(`will go onto ${where}`), before);
      assert.ok(after.includes(`went onto ${where}`), after);
    });

  it("need not be there for the review to name both branches", async () => {
    const { before } = await applied("touch a", ["switch -c release"]);
    assert.equal(before, "The draft began on main, but the workspace is now on release, where Apply writes its files.");
  });

  it("are said to hold the person's changes only where they do", async () => {
    assert.doesNotMatch((await applied("git commit -q --amend -m Other")).before, /also hold/);
    for (const removal of ["rm a", "git rm -q a; git commit -qm Remove"]) {
      const project = repository();
      project.write({ mine: "1\n" });
      const { before } = await applied(`git add mine; ${COMMIT}; ${removal}`, [], project);
      assert.match(before, /your uncommitted changes.*: mine\.\n.*versions of these files.*: a\.\n.*will go onto main/);
    }
  });

  describe("after Bring Up to Date", () => {
    async function resolved(first: string, branch = "main", change = { n: "mine\n" } as Record<string, string>) {
      const project = repository({ n: "base\n" });
      const commit = () => {
        if (branch !== "main") project.git("switch", "-c", branch);
        project.write({ ...change, "mine.txt": "", id_rsa: "secret\n" });
        if (!change.n) project.git("rm", "n");
        project.git("add", ".");
        project.git("commit", "-m", "Mine");
        return APPLY;
      };
      const { work, outputs, asked } = open(project, [commit, APPLY, APPLY]);
      await work([`echo yours > n; ${first}`], ["git status -sb", "echo both > n; git add -A; git commit -qm Resolve"]);
      const status = outputs.find((text) => text.startsWith("##"))!.replace(/\n\[Exit.*/, "");
      return { project, status, notes: asked[2]!.draft!.notes.join("\n") };
    }

    for (const [first, branch, log] of [
      ["true", "main", "Resolve Mine Start"],
      ["git branch spare", "main", "Resolve Mine Start"],
      [`${COMMIT}; git commit -qam Yours`, "main", "Resolve Yours Work Mine Start"],
      ["git commit -qam Yours", "release", "Resolve Yours Mine Start"],
    ] as const)
      it(`continue the person's on ${branch}, after: ${first}`, async () => {
        const { project, status } = await resolved(first, branch);
        assert.equal(status, `## ${branch}\n M n`);
        assert.deepEqual(
          [project.git("log", "--format=%s"), project.git("status", "-s"), project.git("branch", "--list", "assent-*")],
          [log.replaceAll(" ", "\n"), "", ""],
        );
      });

    it("stay on the agent's own branch", async () => {
      const { project } = await resolved("git switch -qc feat; git commit -qam Yours");
      assert.equal(project.git("log", "--format=%s", "main..feat"), "Resolve\nYours");
      assert.equal(project.git("log", "--format=%s", "feat..main"), "");
    });

    it("stay as they are where they cannot be rebased, which the agent and the review say", async () => {
      const { project, notes } = await resolved("git commit -qam Yours", "main", {});
      assert.match(model.sent(), /could not follow/);
      assert.match(notes, /2 commits will go onto the new branch.*main has commits that the draft lacks/);
      assert.equal(project.git("log", "--format=%s"), "Mine\nStart");
    });
  });
});
