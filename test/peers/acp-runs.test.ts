import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { PRESET_LABELS } from "../../src/config/agents";
import { HOST_NAMES } from "../../src/bridges/hooks/hosts";
import { ConversationView } from "../support/conversation";
import { startEditor, type Editor } from "../support/editor";
import { eventually } from "../support/eventually";
import { Folder } from "../support/folder";
import type { ScriptedCall } from "../support/model-wire";
import { AGENTS, entryFor } from "./acp-agents";
import { HOSTS, type HookHost } from "./hook-hosts";
import { Peer } from "./peer";

describe("the course of a real agent's run", () => {
  const peers = {} as Record<HookHost, Peer>;
  let editor: Editor;
  let view: ConversationView;

  const pidIn = (file: string) => eventually(() => Number(/^\d+(?=\n)/.exec(editor.workspace.read(file))![0]));
  const ended = (pid: number) => eventually(() => assert.ok(!existsSync(`/proc/${pid}/cwd`), `${pid} still runs.`));

  async function choose(label: string) {
    await editor.palette("Assent: Choose Model");
    await editor.pick(label);
    await editor.notification(`now use ${label}`).waitFor();
    await view.newRun();
  }

  before(async () => {
    for (const name of HOSTS) peers[name] = await Peer.start(AGENTS[name].peer);
    const agents = HOSTS.map((name) => {
      const { command, args } = entryFor(peers[name], AGENTS[name].args);
      return [name, { command, args: args.with(1, `echo $$ > ${name}.pid; ${args[1]}`) }];
    });
    editor = await startEditor({
      files: { "slow.sh": 'echo $$ > "$1"; exec sleep 170\n', "count.sh": 'echo ran >> "$1"\n' },
      settings: {
        "assent.agents": { ...Object.fromEntries(agents), codex: { command: "absent-codex-acp" } },
        "assent.sandbox": "off",
      },
    });
    view = await ConversationView.open(editor);
  });

  afterEach(async function () {
    await editor.screenshot(`${this.currentTest!.parent!.title} ${this.currentTest!.title}`);
    if (this.currentTest?.state === "failed") await editor.palette("Assent: Stop").catch(() => undefined);
  });

  after(() => Promise.all([editor?.close(), ...Object.values(peers).map((peer) => peer.close())]));

  it("says how to install an agent that is missing", async () => {
    await choose("Codex");
    await view.send("Hello.");
    await view.log.getByText(/npm install -g @agentclientprotocol\/codex-acp/).waitFor();
  });

  for (const name of HOSTS)
    describe(PRESET_LABELS[name], () => {
      const { run, edit } = AGENTS[name];

      async function start(...calls: ScriptedCall[]) {
        peers[name].model.script(...calls.map((call) => ({ calls: [call] })), { text: "Done." });
        await view.send("Go on.");
        await peers[name].model.request(0);
      }

      async function stop() {
        await editor.palette("Assent: Stop");
        await editor.idle();
      }

      before(() => choose(PRESET_LABELS[name]));

      it("has its edit undone", async () => {
        const file = `${name}-undone.txt`;
        editor.workspace.write({ [file]: "old\n" });
        await start(...edit(editor.workspace.path(file)));
        await editor.answer("Approve once", file);
        await editor.idle();
        assert.equal(editor.workspace.read(file), "new\n");
        await view.button("Undo").click();
        await eventually(() => assert.equal(editor.workspace.read(file), "old\n"));
      });

      it("is stopped during a command", async () => {
        await start(run(`sh slow.sh ${name}-stopped.pid`));
        await editor.answer("Approve once", "slow.sh");
        const pid = await pidIn(`${name}-stopped.pid`);
        await stop();
        await ended(pid);
      });

      it("is stopped while it asks", async () => {
        await start(run(`sh count.sh ${name}-never`));
        await editor.notification("count.sh").waitFor();
        await editor.screenshot(`acp-${name}-command`);
        await stop();
        await ended(await pidIn(`${name}.pid`));
        assert.ok(!editor.workspace.has(`${name}-never`));
      });

      it("is killed during a command", async () => {
        await start(run(`sh slow.sh ${name}-killed.pid`));
        await editor.answer("Approve once", "slow.sh");
        const pid = await pidIn(`${name}-killed.pid`);
        process.kill(await pidIn(`${name}.pid`), "SIGKILL");
        await view.log
          .getByText(/ended unexpectedly \(SIGKILL\)\.$/)
          .last()
          .waitFor();
        await editor.idle();
        await ended(pid);
      });

      it("asks once for each action where the hook is installed too", async () => {
        const [home, settings] = [new Folder(editor.profile.home), `.${name}/settings.json`];
        home.write({ [settings]: peers[name].home.has(settings) ? peers[name].home.read(settings) : "{}" });
        await editor.palette("Assent: Connect an Agent");
        await editor.pick(`Connect ${HOST_NAMES[name]}`);
        await editor.answer("Connect");
        await editor.notification(`Connected ${HOST_NAMES[name]}`).waitFor();
        peers[name].home.write({ [settings]: home.read(settings) });
        await view.newRun();
        const file = `${name}-hooked.txt`;
        editor.workspace.write({ [file]: "old\n" });
        await start(run(`sh count.sh ${name}-once`), ...edit(editor.workspace.path(file)));
        await editor.answer("Approve once", `${name}-once`);
        await editor.answer("Approve once", file);
        await editor.idle();
        assert.equal(editor.workspace.read(`${name}-once`) + editor.workspace.read(file), "ran\nnew\n");
      });
    });
});
