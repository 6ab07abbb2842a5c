import assert from "node:assert/strict";
import { readdirSync, utimesSync } from "node:fs";
import path from "node:path";
import { eventually } from "../../support/eventually";
import { Cli, DONE, writes } from "../cli/cli";
import { chatTraps, diagnosis, LONG } from "./chat-traps";
import { contract } from "./contract";
import { useBackend } from "./contract-bench";
import { TelegramServer } from "./telegram-server";

const start = () => new TelegramServer().start();

contract("telegram", start);

describe("Telegram", () => {
  const bench = useBackend("telegram", start);

  chatTraps("telegram", bench, {
    ...{ privateChat: { TELEGRAM_CHAT_ID: "22" }, owner: "22", approver: "11", bot: "13" },
    tap: (shown, choice, user) => bench.driver.tap(shown, choice, Number(user)),
    reply: (shown, text, user) => bench.driver.reply(shown, text, Number(user)),
  });

  it("ignores a tap that carries another request's id, and stops every spinner", async () => {
    const { write } = bench.open();
    const outcomes = [write("a.txt"), write("b.txt")];
    const [first, second] = [await bench.shown("a.txt"), await bench.shown("b.txt")];
    bench.driver.tap(first, "reject", 11, second);
    for (const shown of [first, second]) bench.driver.tap(shown, "once");
    for (const outcome of outcomes) assert.equal((await outcome).status, "done");
    await eventually(() => assert.equal(bench.driver.spinning.size, 0));
  });

  it("names an active webhook, and leaves it", async () => {
    bench.driver.webhook = "https://example.com/hook";
    assert.match(await diagnosis(bench, "telegram"), /active webhook/);
    assert.match((await bench.open().write("a.txt")).text, /active webhook/);
  });

  it("posts no request whose file it cannot upload", async () => {
    bench.driver.takesDocuments = false;
    assert.match((await bench.open().write("a.txt", LONG)).text, /not enough rights/);
    assert.deepEqual(bench.driver.messages, []);
    assert.match(await diagnosis(bench, "telegram"), /permission to send documents/);
  });

  it("says how to reach a chat that it cannot find", async () => {
    assert.match(await diagnosis(bench, "telegram", { TELEGRAM_CHAT_ID: "-5" }), /\/start/);
  });

  describe("with several processes on one token", () => {
    const cli = new Cli();

    async function ask(file: string) {
      cli.configure(`approval: { approvers: ["11"] }\n`);
      cli.variables = bench.driver.variables;
      cli.model.script(writes(file, LONG), DONE, DONE, DONE);
      const run = cli.start(["run", "write it", "--daemon", "--approval", "telegram"]);
      return { run, shown: await bench.shown(file) };
    }

    it("loses no answer, also when the one that polls is killed", async () => {
      const { driver } = bench;
      const leader = await ask("a.txt");
      await eventually(() => assert.ok(driver.poller));
      const [served, heir] = [await ask("b.txt"), await ask("c.txt")];
      driver.tap(served.shown, "once");
      assert.equal(await served.run.code, 0, served.run.stderr);
      leader.run.child.kill("SIGKILL");
      await leader.run.code;
      driver.tap(heir.shown, "once");
      // Ages the dead process's lock, to spare the wait until it is stale.
      const home = cli.home.root;
      const lock = readdirSync(home, { recursive: true, encoding: "utf8" }).find((name) =>
        name.endsWith("poller.lock"),
      );
      utimesSync(path.join(home, lock!), 1, 1);
      assert.equal(await heir.run.code, 0, heir.run.stderr);
      assert.deepEqual(
        ["a.txt", "b.txt", "c.txt"].map((file) => cli.project.has(file)),
        [false, true, true],
      );
      assert.equal(driver.conflicts, 0);
    });
  });
});
