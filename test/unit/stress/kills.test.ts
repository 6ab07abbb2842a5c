import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import fc from "fast-check";
import { command, write } from "../../support/calls";
import type { Turn } from "../../support/model-server";
import { treeOf } from "../workspace/tree";
import { Cli, DONE, type Running } from "../cli/cli";

const ROUNDS = Number(process.env.ASSENT_KILL_ROUNDS ?? 2);
const SET = Array.from({ length: 12 }, (_, index) => `set/${index}.txt`);
const MARKS = ["direct", "contained"];
const TURNS: Turn[] = [
  { calls: SET.map((file) => write(file, "new\n")) },
  { calls: [command("echo ran >> marks/direct")] },
  { calls: [command("touch refused")] },
  { calls: [command(`node -e 'fs.appendFileSync("marks/contained", "ran\\n")'`)] },
  { calls: [write("made/deep/a.txt", "a\n"), write("made/b.txt", "b\n")] },
];

/** Rejects the one call, and approves the others for always where that is offered. */
function answerPrompts(running: Running) {
  let unread = "";
  running.child.stdin.on("error", () => undefined);
  running.child.stdout.on("data", (text: string) => {
    unread += stripVTControlCharacters(text);
    const keys = /\[(y[/\w]*\/N)\]/.exec(unread)?.[1];
    if (!keys) return;
    const isRefused = unread.slice(unread.lastIndexOf("•")).includes("refused");
    running.type(isRefused ? "n\r" : keys.includes("a") ? "a\r" : "y\r");
    unread = "";
  });
}

describe("a run whose process is killed", () => {
  const cli = new Cli();
  const start = (turns: Turn[], ...flags: string[]) => {
    cli.model.script(...turns, DONE);
    const running = cli.inTerminal("run", "go", "--sandbox", "contain", ...flags);
    answerPrompts(running);
    return running;
  };

  const points = fc.tuple(fc.nat(TURNS.length - 1), fc.noBias(fc.nat(400)));
  for (const [turn, ms] of fc.sample(points, { seed: 9, numRuns: ROUNDS })) {
    it(`goes on, repeats nothing and can be undone: ${ms} ms into turn ${turn}`, async () => {
      const { project, home } = cli;
      project.write({ ...Object.fromEntries(SET.map((file) => [file, "old\n"])), "marks/kept": "" });
      execFileSync("git", ["init", "-q"], { cwd: project.root });
      const before = treeOf(project.root);
      cli.program = ["sh", "-c", 'echo $$ > "$HOME/pid"; exec "$@"', "sh", ...cli.program];

      const killed = start([...TURNS, { fault: "stall" }]);
      await cli.model.request(turn);
      await delay(ms);
      process.kill(Number(home.read("pid")), "SIGKILL");
      await killed.code;

      const resumed = start(TURNS.slice(cli.model.requests.length), "--continue");
      assert.equal(await resumed.code, 0, resumed.screen);
      assert.equal(project.has("refused"), false);
      assert.equal(new Set(SET.map((file) => project.read(file))).size, 1);
      assert.equal(project.has("made/deep/a.txt"), project.has("made/b.txt"));
      const ran = MARKS.filter((mark) => project.has(`marks/${mark}`));
      for (const mark of ran) assert.equal(project.read(`marks/${mark}`), "ran\n");
      assert.ok(ran.length > 0);

      const { code, stderr } = await cli.run("undo", "--yes");
      assert.equal(code, 0, stderr);
      const left = Object.entries(treeOf(project.root)).filter(([name]) => !/^\.(vscode|assent)\b/.test(name));
      assert.deepEqual(Object.fromEntries(left), before);
    });
  }
});
