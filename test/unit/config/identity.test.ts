import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { saveGrants } from "../../../src/config/save-grants";
import { choicesFile } from "../../../src/store/choices";
import { eventually } from "../../support/eventually";
import { Folder } from "../../support/folder";
import { Project } from "../project";

const CONFIG = { ".assent/config.yaml": "approval: {approve_level: high}\n" };
const [KEPT, NONE] = [["high", "run(mine)", "accept_edits"], ["default"]];

function git(cwd: string, ...words: string[]) {
  execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.com", ...words], { cwd, stdio: "ignore" });
}

function scene() {
  const project = new Project();
  const [origin, root] = [new Folder(project.path("../origin")), project.path("../clone")];
  origin.write(CONFIG);
  for (const words of ["init -b main", "add .", "commit -m one"]) git(origin.root, ...words.split(" "));
  const file = choicesFile(project.home.path(".assent"), root);
  const open = () => project.policy([root]);
  return {
    origin,
    root,
    file,
    open,
    clone() {
      rmSync(root, { recursive: true, force: true });
      git(origin.root, "clone", ".", root);
    },
    state(policy = open()) {
      policy.refresh();
      return [...policy.entries.map(({ value }) => value), policy.mode.current];
    },
    async choose() {
      const policy = open();
      await policy.consent.save(policy.unreviewed, []);
      await saveGrants(policy, [{ rule: "run(mine)", scope: "personal" }]);
      policy.mode.set("accept_edits");
      await eventually(() => assert.ok(file.read().mode));
      policy.refresh();
      return policy;
    },
  };
}

describe("the choices for a path", () => {
  it("stay through a pull, a rebase, another branch, another remote and a restored backup", async () => {
    const { origin, root, clone, choose, state } = scene();
    clone();
    await choose();
    git(origin.root, "commit", "--allow-empty", "-m", "two");
    for (const words of ["commit --allow-empty -m own", "pull --rebase", "checkout --orphan b", "remote remove origin"])
      git(root, ...words.split(" "));
    cpSync(root, `${root}.copy`, { recursive: true });
    rmSync(root, { recursive: true });
    renameSync(`${root}.copy`, root);
    assert.deepEqual(state(), KEPT);
  });

  it("do not pass to another clone, even in an open window, and return with the first", async () => {
    const { root, clone, choose, state, open } = scene();
    clone();
    const window = await choose();
    renameSync(root, `${root}.old`);
    clone();
    assert.deepEqual([state(), state(window), open().unreviewed.length], [NONE, NONE, 1]);
    await window.consent.save([], window.unreviewed);
    rmSync(root, { recursive: true });
    renameSync(`${root}.old`, root);
    assert.deepEqual(state(), KEPT);
  });

  it("of a plain folder stay through git init, and pass to no new folder or clone", async () => {
    const { origin, root, choose, state } = scene();
    const anew = () => {
      rmSync(root, { recursive: true, force: true });
      new Folder(root).write(CONFIG);
    };
    anew();
    await choose();
    anew();
    assert.deepEqual(state(), NONE);
    await choose();
    rmSync(path.join(root, ".assent"), { recursive: true });
    git(root, "clone", origin.root, ".");
    assert.deepEqual(state(), NONE);
    rmSync(path.join(root, ".git"), { recursive: true });
    git(root, "init");
    assert.deepEqual(state(), KEPT);
  });

  const FIRST = {
    grants: ["run(mine)"],
    accepted: ["approveLevel: high"],
    declined: ["sandbox: contain"],
    changedScripts: ["package.json"],
    mode: { chosen: "accept_edits", over: "default" },
  };

  function withFirstFormat() {
    const made = scene();
    made.clone();
    mkdirSync(path.dirname(made.file.path), { recursive: true });
    writeFileSync(made.file.path, JSON.stringify({ version: 1, ...FIRST }));
    return made;
  }

  it("open whole where they name no project, and then belong to the one that is there", async () => {
    const { file, clone, state } = withFirstFormat();
    assert.deepEqual([file.read(), state()], [FIRST, KEPT]);
    await eventually(() =>
      assert.deepEqual(JSON.parse(readFileSync(file.path, "utf8")), { version: 1, ...FIRST, project: file.project }),
    );
    clone();
    assert.deepEqual(state(), NONE);
  });

  it("that name no project do not pass to a later clone", () => {
    const { file, state } = withFirstFormat();
    utimesSync(file.path, 1e9, 1e9);
    assert.deepEqual(state(), NONE);
  });
});
