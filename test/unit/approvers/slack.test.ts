import assert from "node:assert/strict";
import { eventually } from "../../support/eventually";
import { chatTraps, diagnosis, LONG } from "./chat-traps";
import { contract } from "./contract";
import { useBackend } from "./contract-bench";
import { SlackServer } from "./slack-server";

const start = () => new SlackServer().start();

contract("slack", start);

describe("Slack", () => {
  const bench = useBackend("slack", start);

  chatTraps("slack", bench, {
    ...{ privateChat: { SLACK_CHANNEL: "UOWNER" }, owner: "UOWNER", approver: "UALICE", bot: "UOTHERBOT" },
    tap: (...args) => bench.driver.react(...args),
    reply: (...args) => bench.driver.reply(...args),
  });

  it("seeds a reaction for each answer, which do not count even if the bot is listed", async () => {
    const outcome = bench.open({ approvers: ["UBOT", "UALICE"] }, { SLACK_CHANNEL: "#Approvals" }).write("a.txt");
    const shown = await bench.shown("a.txt");
    const seeds = { white_check_mark: ["UBOT"], repeat: ["UBOT"], x: ["UBOT"] };
    await eventually(() => assert.deepEqual(bench.driver.messages[0]!.reactions, seeds));
    await bench.driver.answer(shown, "once");
    assert.equal((await outcome).status, "done");
    await eventually(() => assert.equal(bench.driver.ending(shown), "Approved by alice (slack)"));
    assert.equal(bench.driver.counts["conversations.replies"], undefined);
  });

  it("finds an approver whom the history leaves out of a crowd", async () => {
    const outcome = bench.open().write("a.txt");
    const shown = await bench.shown("a.txt");
    for (const user of ["U1", "U2", "U3", "UALICE"]) bench.driver.react(shown, "once", user);
    assert.equal((await outcome).status, "done");
  });

  it("ignores what an app posts in an approver's name", async () => {
    const outcome = bench.open().write("a.txt");
    const shown = await bench.shown("a.txt");
    bench.driver.reply(shown, "no", "UALICE", "B1");
    await bench.driver.answer(shown, "once");
    assert.equal((await outcome).status, "done");
  });

  it("posts no request whose file it cannot upload", async () => {
    bench.driver.scopes.delete("files:write");
    assert.match((await bench.open().write("a.txt", LONG)).text, /lacks the scope files:write/);
    assert.deepEqual(bench.driver.messages, []);
  });

  it("names missing scopes and a missing invitation", async () => {
    for (const scope of ["reactions:write", "channels:history"]) bench.driver.scopes.delete(scope);
    assert.match(await diagnosis(bench, "slack"), /reactions:write[^]*channels:history/);
    bench.driver.isMember = false;
    assert.match(await diagnosis(bench, "slack"), /\/invite/);
  });
});
