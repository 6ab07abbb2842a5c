import assert from "node:assert/strict";
import type { Card } from "../../../src/approvers/card";
import type { ChannelName } from "../../../src/config/channels";
import { throughProxy } from "../../support/user-proxy";
import type { useBackend, Driver, Shown } from "./contract-bench";

type Bench = ReturnType<typeof useBackend<Driver>>;

export const LONG = "a line of text\n".repeat(1000);

export async function diagnosis(bench: Bench, name: ChannelName, variables = {}) {
  const channel = await bench.open({}, variables).backends.channel(name);
  return (await channel.diagnose!(new AbortController().signal)).join("\n");
}

interface People {
  /** Points the backend at a private chat with `owner`. */
  readonly privateChat: Record<string, string>;
  readonly owner: string;
  readonly approver: string;
  /** Is listed as an approver. */
  readonly bot: string;
  tap(shown: Shown, choice: "once" | "reject", user: string): void;
  reply(shown: Shown, text: string, user: string): void;
}

/** What all chat services must do, beyond the contract of every backend. */
export function chatTraps(name: ChannelName, bench: Bench, people: People) {
  const { privateChat, owner, approver, bot, tap, reply } = people;
  const prefix = name.toUpperCase();

  it("posts nothing to a group with no list", async () => {
    const { text } = await bench.open({ approvers: [] }).write("a.txt");
    assert.match(text, new RegExp(`no approver is listed.*${prefix}_APPROVERS`));
    assert.deepEqual(await bench.driver.shown(), []);
  });

  it("goes through the user's proxy, with an attached file too", async () => {
    const variable = `${prefix}_API_URL`;
    const far = { [variable]: bench.driver.variables[variable]!.replace("127.0.0.1", "chat.test") };
    const relayed = await throughProxy(async () => {
      const outcome = bench.open({}, far).write("a.txt", LONG);
      tap(await bench.shown("a.txt"), "once", approver);
      assert.equal((await outcome).status, "done");
    });
    assert.deepEqual(relayed, ["chat.test"]);
  });

  it("takes approvers from its own variable, and an exact reply", async () => {
    const outcome = bench
      .open({ approvers: [] }, { [`${prefix}_APPROVERS`]: ` ${owner}, ${approver},` })
      .write("a.txt");
    reply(await bench.shown("a.txt"), " Yes ", approver);
    assert.equal((await outcome).status, "done");
  });

  it("no longer hears an approver who was taken out of ~/.assent/.env", async () => {
    const run = bench.open({ approvers: [] });
    for (const [file, listed] of [
      ["a.txt", `${owner},${approver}`],
      ["b.txt", approver],
    ] as const) {
      run.project.home.write({ ".assent/.env": `${prefix}_APPROVERS=${listed}\n` });
      run.live.refresh();
      const outcome = run.write(file);
      const shown = await bench.shown(file);
      tap(shown, "reject", owner);
      tap(shown, "once", approver);
      assert.equal((await outcome).status, listed === approver ? "done" : "rejected");
    }
  });

  it("says that a name is not an id", async () => {
    assert.match(await diagnosis(bench, name, { [`${prefix}_APPROVERS`]: "@alice" }), /Item 1 .* is not a user id/);
  });

  it("hears the owner of a private chat", async () => {
    const outcome = bench.open({ approvers: [] }, privateChat).write("a.txt");
    tap(await bench.shown("a.txt"), "once", owner);
    assert.equal((await outcome).status, "done");
  });

  it("does not hear that owner under `secure`, nor a listed bot", async () => {
    const outcome = bench.open({ backend: "secure", via: name }, privateChat).write("a.txt");
    const shown = await bench.shown("a.txt");
    // Rejections, since they would win over the approval if they counted.
    for (const user of [owner, bot]) {
      tap(shown, "reject", user);
      reply(shown, "no", user);
    }
    tap(shown, "once", approver);
    assert.equal((await outcome).status, "done");
  });

  it("does not hear a stranger's rejection, nor read free text as one", async () => {
    const outcome = bench.open().write("a.txt");
    const shown = await bench.shown("a.txt");
    reply(shown, "no", owner);
    reply(shown, "nothing wrong here", approver);
    tap(shown, "once", approver);
    assert.equal((await outcome).status, "done");
  });

  it("takes no stranger's tap and no free text for an approval", async () => {
    const { write, project } = bench.open();
    const [ignored, other] = [write("a.txt"), write("b.txt")];
    const [first, second] = [await bench.shown("a.txt"), await bench.shown("b.txt")];
    tap(first, "once", owner);
    await bench.driver.garble(first);
    // Once the later answer is heard, the earlier ones have been seen too.
    tap(second, "once", approver);
    await other;
    tap(first, "reject", approver);
    assert.deepEqual([(await ignored).status, project.has("a.txt")], ["rejected", false]);
  });

  it("rejects where it sees an approval and a rejection together", async () => {
    const outcome = bench.open().write("a.txt");
    const shown = await bench.shown("a.txt");
    tap(shown, "once", approver);
    reply(shown, "no, a < b && c", approver);
    assert.match((await outcome).text, /They said: a < b && c/);
  });

  it("shows a hidden subject only in the attachment", async () => {
    const card: Card = {
      ...{ id: "x".repeat(22), kind: "call", run: "run", workspace: "shop", tool: "execute_command", risk: "critical" },
      ...{ title: "a hidden call", arguments: {}, subject: "make deploy", reasons: ["runs make deploy"], effects: [] },
      consequences: [],
      hidesSubject: true,
    };
    const asking = (await bench.open().backends.channel(name)).ask(card, new AbortController().signal);
    const shown = await bench.shown("a hidden call");
    const [message, attached] = shown.text.split("before you answer.");
    assert.doesNotMatch(message!, /make deploy/);
    assert.match(attached!, /make deploy/);
    tap(shown, "once", approver);
    assert.equal((await asking).choice, "once");
  });

  it("finds no fault in a good set-up, and names a wrong token without showing it", async () => {
    assert.equal(await diagnosis(bench, name), "");
    const fault = await diagnosis(bench, name, { [`${prefix}_BOT_TOKEN`]: "wrong-token" });
    assert.match(fault, new RegExp(`does not accept ${prefix}_BOT_TOKEN`));
    assert.doesNotMatch(fault, /wrong-token/);
  });
}
