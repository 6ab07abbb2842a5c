import assert from "node:assert/strict";
import { PRESET_LABELS, type PresetName } from "../../src/config/agents";
import { ConversationView } from "../support/conversation";
import { startEditor, type Editor } from "../support/editor";
import { eventually } from "../support/eventually";
import type { ScriptedCall } from "../support/model-wire";
import { AGENTS, entryFor } from "./acp-agents";
import { Peer } from "./peer";

describe("real agents, through ACP in the editor", () => {
  const names = Object.keys(AGENTS) as PresetName[];
  const peers = {} as Record<PresetName, Peer>;
  let editor: Editor;
  let view: ConversationView;

  before(async () => {
    for (const name of names) peers[name] = await Peer.start(AGENTS[name].peer);
    const agents = Object.fromEntries(names.map((name) => [name, entryFor(peers[name], AGENTS[name].args)]));
    editor = await startEditor({
      files: { "private.txt": "Not for agents\n", "mark.sh": 'touch "$1"\n' },
      settings: {
        "assent.agents": agents,
        "assent.deny": ["run(mkdir *)", "read(private.txt)"],
        "assent.allow": ["run(sh mark.sh *)"],
      },
    });
    view = await ConversationView.open(editor);
  });

  afterEach(async function () {
    if (this.currentTest?.state === "failed") console.log(await editor.screenshot(this.currentTest.fullTitle()));
  });

  after(() => Promise.all([editor?.close(), ...Object.values(peers).map((peer) => peer.close())]));

  for (const name of names)
    describe(PRESET_LABELS[name], () => {
      const { run, read, edit } = AGENTS[name];

      /** A follow-up, in which the model makes these calls. */
      async function start(...calls: ScriptedCall[]) {
        peers[name].model.script(...calls.map((call) => ({ calls: [call] })), { text: "Done." });
        await view.send("Go on.");
        await peers[name].model.request(0);
      }

      /** A prompt that nobody answers would leave it waiting. */
      async function end() {
        await editor.idle();
      }

      before(async () => {
        await editor.palette("Assent: Choose Model");
        await editor.pick(PRESET_LABELS[name]);
        await editor.notification(`now use ${PRESET_LABELS[name]}`).waitFor();
        await view.newRun();
      });

      it("does not run a denied command", async () => {
        await start(run(`mkdir denied-${name}`));
        await view.call(`mkdir denied-${name}`).filter({ hasText: "run(mkdir *)" }).waitFor();
        await end();
        assert.ok(!editor.workspace.has(`denied-${name}`));
      });

      // Codex reads in its own sandbox, unasked.
      if (read)
        it("obeys a rule on reading, in a command and in its own tool", async () => {
          for (const [at, call] of [run("cat private.txt"), read(editor.workspace.path("private.txt"))].entries()) {
            await start(call);
            await view.call("read(private.txt)").nth(at).waitFor();
            await end();
            assert.doesNotMatch(JSON.stringify(peers[name].model.requests.at(-1)!.body), /Not for agents/);
          }
        });

      for (const [answer, text] of [
        ["Reject", "old"],
        ["Approve once", "new"],
      ] as const)
        it(`shows an edit as a diff, and after one "${answer}" the file is ${text}`, async () => {
          const file = `${name}-${text}.txt`;
          editor.workspace.write({ [file]: "first\nold\nlast\n" });
          await start(...edit(editor.workspace.path(file)));
          await editor.tab(`${file} (proposed)`).waitFor();
          await eventually(async () => assert.match(await editor.proposal.innerText(), /^(?=.*first)(?=.*new)/s));
          assert.equal(editor.workspace.read(file), "first\nold\nlast\n");
          await editor.titleButton(answer).click();
          await end();
          assert.equal(editor.workspace.read(file), `first\n${text}\nlast\n`);
        });

      it(
        name === "codex"
          ? "asks about a granted command, whose shell is unknown"
          : "runs a granted command with no prompt",
        async () => {
          await start(run(`sh mark.sh granted-${name}`));
          if (name === "codex") await editor.answer("Approve once");
          await end();
          assert.ok(editor.workspace.has(`granted-${name}`));
        },
      );

      it("takes up its session again when the run is reopened", async () => {
        await view.newRun();
        await editor.palette("Assent: Open an Earlier Run…");
        await editor.pick("Go on.");
        await view.call(`granted-${name}`).waitFor();
        await start();
        await end();
        assert.match(JSON.stringify(peers[name].model.requests[0]!.body), new RegExp(`granted-${name}`));
      });
    });
});
