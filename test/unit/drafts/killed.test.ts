import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { renameSync } from "node:fs";
import path from "node:path";
import { isDeepStrictEqual, promisify } from "node:util";
import { eventually } from "../../support/eventually";
import { Cli, runs, writes } from "../cli/cli";
import { treeOf } from "./changing";
import { APPLY, gitIn, repository, useDrafting } from "./drafting";

describe("a kill", () => {
  const { open } = useDrafting();
  const cli = new Cli();

  it("at any step of Apply leaves all of the files, commits and index, or nothing and the draft", async function () {
    this.timeout(180_000);
    const project = repository();
    const state = () => ({
      files: treeOf(project.root),
      git: ["log --all --format=%s%d", "ls-files --stage"].map((line) => project.git(...line.split(" "))),
    });
    const nothing = state();
    const first = open(project, [], { isAbsent: true });
    await first.work([
      "echo 3 >> todo.txt; rm README.md; mkdir new; echo 1 > new/a; git add -A; git commit -qm Work; touch loose",
    ]);
    first.conversation().close();
    const base = path.dirname(project.root);
    const { stdout } = await promisify(execFile)(process.execPath, [
      "--import",
      "tsx",
      require.resolve("./killed-review"),
      base,
    ]);
    const all = state();
    assert.deepEqual([all.git[0], project.git("status", "--short")], ["Work (HEAD -> main)\nStart", "?? loose"]);

    const moveIn = (step: number, aside: string) => (
      renameSync(base, `${base}-${aside}`),
      renameSync(`${base}-${step}`, base)
    );
    let ends = "";
    for (let step = 1; step <= Number(stdout); step++) {
      moveIn(step, `before-${step}`);
      const { assent } = open(project);
      await assent.recover();
      const isUndone = isDeepStrictEqual(state(), nothing);
      if (!isUndone) assert.deepEqual(state(), all, `step ${step}`);
      assert.equal((await assent.drafts()).length > 0 || !isUndone, true, `step ${step}`);
      ends += isUndone ? "n" : "a";
    }
    assert.match(ends, /^n{5,}a{5,}$/);

    // The last kill that left nothing had written the most.
    renameSync(base, `${base}-last`);
    renameSync(`${base}-before-${ends.indexOf("a") + 1}`, base);
    const later = open(project, [APPLY]);
    await (await later.reopen(first.conversation().id)).reviewDraft({ isFinal: true });
    assert.deepEqual(state(), all);
  });

  it("while the agent works leaves a draft that is listed and applies", async () => {
    const git = (...words: string[]) => gitIn(cli.project.root, ...words);
    cli.home.write({ ".gitconfig": "[user]\nname = Me\nemail = me@example.com\n" });
    git("init", "-b", "main");
    git("commit", "--allow-empty", "-m", "Start");
    cli.model.script(writes("a.txt"), runs("git add . && git commit -qm Work && echo half > b.txt && sleep 600"));
    const running = cli.start(["run", "Go on", "--mode", "draft"]);
    const written = () => spawnSync("find", [cli.home.path(".assent"), "-name", "b.txt", "-size", "+0"]).stdout;
    await eventually(() => assert.notEqual(written().length, 0), 30_000);
    running.child.kill("SIGKILL");
    await running.code;
    assert.equal(cli.project.has("a.txt"), false);
    assert.match((await cli.run("draft", "list")).stdout, /Go on/);
    assert.equal((await cli.run("draft", "apply", "--yes")).code, 0);
    assert.deepEqual(
      [git("log", "--format=%s"), git("status", "--short"), cli.project.read("b.txt")],
      ["Work\nStart", "?? b.txt", "half\n"],
    );
  });
});
