import { PermissionFlagsBits as Bits } from "discord-api-types/v10";
import assert from "node:assert/strict";
import { eventually } from "../../support/eventually";
import { chatTraps, diagnosis, LONG } from "./chat-traps";
import { contract } from "./contract";
import { useBackend } from "./contract-bench";
import { DiscordServer } from "./discord-server";

const start = () => new DiscordServer().start();

contract("discord", start);

describe("Discord", () => {
  const bench = useBackend("discord", start);

  chatTraps("discord", bench, {
    ...{ privateChat: { DISCORD_CHANNEL_ID: "8" }, owner: "22", approver: "11", bot: "13" },
    tap: (...args) => bench.driver.react(...args),
    reply: (...args) => bench.driver.reply(...args),
  });

  it("seeds a reaction for each answer, and takes a super reaction", async () => {
    const outcome = bench.open({ approvers: ["1", "11"] }).write("a.txt");
    const shown = await bench.shown("a.txt");
    await eventually(() => assert.equal(bench.driver.messages[0]!.marks.map(({ mark }) => mark).join(""), "✅🔁❌"));
    bench.driver.react(shown, "once", "11", "1");
    assert.equal((await outcome).status, "done");
    assert.equal(bench.driver.counts["GET reactions"], 1);
  });

  it("says why it cannot read a reply without the intent, and still takes a reaction", async () => {
    bench.driver.hasIntent = false;
    const outcome = bench.open().write("a.txt");
    const shown = await bench.shown("a.txt");
    bench.driver.reply(shown, "yes");
    await eventually(() => assert.match(bench.driver.hints.join(), /Message Content intent/));
    await bench.driver.answer(shown, "reject");
    assert.equal((await outcome).status, "rejected");
  });

  for (const name of ["ViewChannel", "EmbedLinks", "AttachFiles", "ReadMessageHistory"] as const) {
    it(`fails a request without ${name}, and names it`, async () => {
      bench.driver.denied = Bits[name];
      const { status, text } = await bench.open().write("a.txt", LONG);
      assert.equal(status, "denied");
      for (const said of [text, await diagnosis(bench, "discord")])
        assert.ok(said.replaceAll(" ", "").includes(name), said);
    });
  }

  it("goes on where it may not seed reactions", async () => {
    bench.driver.denied = Bits.AddReactions;
    const outcome = bench.open().write("a.txt");
    await eventually(() => assert.match(bench.driver.hints.join(), /Add Reactions/));
    bench.driver.reply(await bench.shown("a.txt"), "yes");
    assert.equal((await outcome).status, "done");
  });
});
