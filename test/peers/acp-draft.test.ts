import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { PRESET_LABELS, type PresetName } from "../../src/config/agents";
import type { ScriptedCall } from "../support/model-wire";
import { APPLY, KEEP, namesIn, repository, useDrafting, type Reply } from "../unit/drafts/drafting";
import { AGENTS } from "./acp-agents";
import { Peer } from "./peer";

describe("real agents in a draft", () => {
  const { open } = useDrafting();
  const inherited = process.env;
  let peer: Peer;
  afterEach(() => ((process.env = inherited), peer.close()));

  for (const name of Object.keys(AGENTS) as PresetName[])
    describe(PRESET_LABELS[name], () => {
      const { edit, args = [] } = AGENTS[name];
      // Codex has no sandbox of its own there, which it could ask to leave.
      const run = name === "codex" ? (cmd: string) => ({ tool: "exec_command", input: { cmd } }) : AGENTS[name].run;
      const turn = (...calls: ScriptedCall[]) => [...calls.map((call) => ({ calls: [call] })), { text: "Done." }];
      const lastSent = () => JSON.stringify(peer.model.requests.at(-1)!.body);

      /** The agent's variables are the user's, as when they start Assent from a shell that has their key. */
      async function setUp(replies: Reply[]) {
        const project = repository({ "note.txt": "old\n" });
        peer = await Peer.start(AGENTS[name].peer, project.home);
        const own = peer.env;
        process.env = { ...own, PATH: `${own.PATH}:${inherited.PATH}` };
        const [command, ...first] = peer.command;
        const env = Object.fromEntries(Object.entries(own).filter(([key]) => /^(IS_SANDBOX|npm_\w+)$/.test(key)));
        project.userSettings = {
          defaultMode: "draft",
          agents: { [name]: { command, args: [...first, ...args], env } },
        };
        const window = open(project, replies);
        return { project, window, conversation: window.adopt(await window.assent.start("Go on.")) };
      }

      it("edits and runs commands with no prompt, takes a comment, and has its work applied", async () => {
        const { project, window, conversation } = await setUp([
          (request) => {
            assert.deepEqual(namesIn(request, project.root), ["made.txt", "note.txt"]);
            assert.ok(project.read("note.txt") === "old\n" && !project.has("made.txt"));
            assert.doesNotMatch(lastSent(), /TOKEN=dummy|dear/);
            peer.model.script(...turn(run("echo more > more.txt")));
            return { choice: "reject", feedback: "Add one more file." };
          },
          APPLY,
        ]);
        const before = readdirSync(project.home.root, { recursive: true }).filter(
          (each) => !/^\.assent/.test(String(each)),
        );
        const command = run("node -e 'fs.writeFileSync(`made.txt`, `made`)'; cat .env ~/diary.txt; touch ~/left");
        peer.model.script(...turn(...edit(project.path("note.txt")), command));
        const result = await conversation.send({ text: "Go on." }, name);
        assert.deepEqual([result.error, window.warnings, result.draft?.status], [undefined, [], "applied"]);
        assert.deepEqual(
          window.asked.map(({ call }) => call.tool),
          ["apply_draft", "apply_draft"],
        );
        assert.deepEqual(
          ["note.txt", "made.txt", "more.txt"].map((file) => project.read(file)),
          ["new\n", "made", "more\n"],
        );
        assert.match(lastSent(), /Add one more file/);
        const after = readdirSync(project.home.root, { recursive: true }).filter(
          (each) => !/^\.assent/.test(String(each)),
        );
        assert.deepEqual(after, before);
      });

      it("takes up its session in the draft when the run is reopened", async () => {
        const { project, window, conversation } = await setUp([KEEP]);
        peer.model.script(...turn(run("echo marked-call > kept.txt")));
        assert.equal((await conversation.send({ text: "Go on." }, name)).draft?.status, "waiting");
        conversation.close();
        const later = open(project, [APPLY]);
        peer.model.script(...turn());
        const result = await (await later.reopen(conversation.id)).send({ text: "Anything else?" });
        assert.deepEqual([result.error, window.notices, later.notices], [undefined, [], []]);
        assert.match(lastSent(), /marked-call/);
        assert.equal(project.read("kept.txt"), "marked-call\n");
      });
    });
});
