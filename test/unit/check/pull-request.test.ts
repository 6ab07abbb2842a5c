import assert from "node:assert/strict";
import type { Files } from "../../support/folder";
import { Project } from "../project";

// Only verdicts: none of these commands runs.
const list = (text: string) => text.trim().split(/\n\s*/);
const ID = `${"a".repeat(40)}\n`;
const CONFIG = `[remote "origin"]\n\turl = git@github.com:Acme/shop.git\n[remote "fork"]\n\turl = https://github.com/me/shop\n[remote "lab"]\n\turl = https://gitlab.com/me/group/shop\n`;
const REPOSITORY = {
  ".git/HEAD": "ref: refs/heads/topic\n",
  ".git/config": CONFIG,
  ".git/refs/heads/topic": ID,
  ".git/refs/heads/other-name": "ref: refs/heads/stable\n",
  ".git/refs/tags/loose": ID,
  ".git/packed-refs": `${ID.trim()} refs/tags/packed\n${ID.trim()} refs/heads/1.2\n`,
  ".git/refs/remotes/origin/HEAD": "ref: refs/remotes/origin/stable\n",
  "inner/.git/HEAD": "ref: refs/heads/topic\n",
};

const COVERED = list(`
  git push
  git push -u origin HEAD
  git push origin topic 1.2 new
  git push origin main
  git push origin stable:refs/heads/topic
  git push fork topic
  cd lib && git push -q
  git add . && git commit -m a && git push
  git switch -c new && git push -u origin new
  git fetch && git push origin topic
  gh pr create --draft --fill -l bug
  gh pr edit 3 --title a --add-reviewer b
  gh pr ready
  gh pr comment https://github.com/acme/shop/pull/3 -b a
  gh issue create -R acme/shop -t a -F todo.txt
  gh api repos/{owner}/{repo}/issues/3/comments -f body=a
  gh api repos/acme/shop/pulls/3/comments/4/replies -f body=a
  glab mr note 3 -m a -R me/group/shop`);

const ASKING = list(`
  git push lab topic
  git push origin stable
  git push origin STABLE
  git push origin topic stable
  git push origin HEAD:stable
  git push origin topic:refs/heads/stable
  git push origin topic:heads/stable
  git push origin topic:HEAD
  git push origin other-name
  git push fork main
  git push fork develop
  git push origin loose
  git push origin packed
  git push origin loose:new
  git push origin v2.0.0
  git push origin tag new
  git push origin topic:refs/tags/new
  git push origin topic:refs/for/stable
  git push origin 'refs/heads/*:refs/heads/*'
  git push origin "$(cat todo.txt)"
  git push origin +topic
  git push origin :topic
  git push origin :
  git push -f
  git push --force-with-lease
  git push -d origin topic
  git push --tags
  git push --follow-tags
  git push --all
  git push --mirror
  git push -o ci.skip
  git push --no-verify
  git push lib topic
  git push https://example.com/a.git topic
  git -c push.default=matching push
  git -C inner push origin topic
  GIT_DIR=inner/.git git push origin topic
  git switch stable && git push
  while true; do git push origin HEAD; git switch stable; done
  git tag new && git push origin new
  git fetch origin stable:refs/tags/new && git push origin new
  regen && git push origin new
  gh pr merge 3
  gh pr close 3 -d
  gh pr review 3 --approve
  gh pr comment 3 --delete-last
  gh pr create --web
  gh pr create -R acme/other
  gh -R acme/other pr create
  gh pr comment https://github.com/acme/other/pull/3 -b a
  gh issue comment acme/other#3 -b a
  GH_REPO=acme/other gh issue create
  cd inner && gh pr create
  cd ~ && gh pr create
  gh issue delete 3
  gh release create v1
  gh repo edit --visibility public
  gh api repos/acme/other/issues/3/comments -f body=a
  gh api repos/acme/shop/pulls/3/reviews -f event=APPROVE
  gh api -X PUT repos/acme/shop/pulls/3/merge
  glab mr create --fill
  glab mr create --auto-merge
  glab mr approve 3`);

describe("@pull-request", () => {
  const allow = ["@pull-request", "@git-local", "@forge-read", "run(regen)", "send(example.com)", "read(~/**)"];
  const project = new Project(REPOSITORY);
  const decide = (command: string, files: Files) =>
    new Project({ ...REPOSITORY, ...files }).command(command, { allow }).decision;

  for (const command of COVERED)
    it(`covers ${command}`, () => {
      assert.ok(project.command(command).always.includes("@pull-request"));
      assert.equal(project.command(command, { allow }).decision, "allow");
      assert.equal(project.command(command, { allow, mode: "draft" }).decision, "contain");
    });

  for (const command of ASKING)
    it(`does not cover ${command}`, () => assert.equal(project.command(command, { allow }).decision, "ask"));

  it("goes by the current branch and its upstream", () => {
    const tracking = `${CONFIG}[branch "topic"]\r\n\tremote = origin\r\n\tmerge = refs/heads/stable\r\n`;
    for (const head of ["ref: refs/heads/stable\n", ID]) assert.equal(decide("git push", { ".git/HEAD": head }), "ask");
    assert.equal(decide("git push", { ".git/config": tracking }), "ask");
    assert.equal(decide("git push origin topic", { ".git/config": tracking }), "allow");
    assert.equal(decide("git push origin topic", { ".git/config": `${tracking}[push]\ndefault = upstream` }), "ask");
  });

  it("heeds settings that make a push send more, or elsewhere", () => {
    for (const setting of [
      "[push]\ndefault = matching",
      "[PUSH]\nfollowTags",
      "[push]\npushOption = a",
      "[push]\nrecurseSubmodules = on-demand",
      '[remote "origin"]\nmirror = true',
      '[remote "origin"]\npush = refs/heads/topic:refs/heads/stable',
      "[remote]\npushDefault = ../other.git",
      "[remote]\npushDefault = fork\n[init]\ndefaultBranch = topic",
    ])
      assert.equal(decide("git push", { ".git/config": CONFIG + setting }), "ask", setting);
  });

  it("takes the default branch from the real repository, and the current one from the draft", () => {
    const copy = new Project({
      ...REPOSITORY,
      ".git/HEAD": "ref: refs/heads/stable\n",
      ".git/refs/remotes/origin/HEAD": "ref: refs/remotes/origin/topic\n",
    });
    const reach = (path: string) => path.replace(project.root, copy.root);
    const draft = {
      holdsAll: true,
      backEnd: "overlay" as const,
      copies: [],
      hasJobs: () => false,
      hasTemporary: () => false,
      reach,
    };
    const given = (command: string) =>
      project.check("execute_command", { command, uncontained: true }, { mode: "draft", draft, allow }).decision;
    assert.deepEqual(["git push origin topic", "git push origin stable", "git push"].map(given), [
      "allow",
      "ask",
      "ask",
    ]);
  });
});
