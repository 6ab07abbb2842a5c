import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, connect, createServer as createRelay } from "node:net";
import { pipeline } from "node:stream";
import { TLSSocket } from "node:tls";
import { hookEntry } from "../../src/bridges/hooks/install-command";
import { PRESET_LABELS, type PresetName } from "../../src/config/agents";
import { Authority } from "../../src/sandbox/proxy/authority";
import type { ScriptedCall } from "../support/model-wire";
import { useBackEnd } from "../unit/back-ends/back-ends";
import { folderInDraft } from "../unit/bridges/acp-scripted";
import { APPLY, KEEP, namesIn, repository, useDrafting, type Reply } from "../unit/drafts/drafting";
import { AGENTS } from "./acp-agents";
import { Peer } from "./peer";

for (const backEnd of ["overlay", "portable"] as const)
  describe(`real agents in a draft, ${backEnd}`, () => {
    const { open } = useDrafting();
    const inherited = process.env;
    const backEndFolder = () => (backEnd === "overlay" ? "" : `${inherited.PATH!.split(":")[0]}:`);
    let peer: Peer;
    afterEach(() => ((process.env = inherited), peer.close()));
    useBackEnd(backEnd);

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
          // Assent's hook in a project's settings must not block the calls.
          const hook = hookEntry("claude", project.home.path(".assent/bin/assent"), "linux", false);
          project.write({
            ".claude/settings.local.json": JSON.stringify({ hooks: { PreToolUse: [{ matcher: "*", hooks: [hook] }] } }),
          });
          peer = await Peer.start(AGENTS[name].peer, project.home);
          const own = peer.env;
          process.env = { ...own, PATH: `${backEndFolder()}${own.PATH}:${inherited.PATH}` };
          const [command, ...first] = peer.command;
          const env = Object.fromEntries(Object.entries(own).filter(([key]) => /^IS_SANDBOX$/.test(key)));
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
          peer.model.script(...turn(...edit(`${folderInDraft(backEnd, project, conversation.id)}/note.txt`), command));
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

        if (name === "gemini")
          it("trusts the draft as it does a folder above the workspace, and is not blocked by Assent's hook", async () => {
            const { project, conversation } = await setUp([APPLY]);
            delete process.env.GEMINI_CLI_TRUST_WORKSPACE;
            const hook = hookEntry("gemini", project.home.path(".assent/bin/assent"), "linux", false);
            const hooks = { BeforeTool: [{ matcher: "*", hooks: [hook] }] };
            project.write({
              ".gemini/settings.json": JSON.stringify({ context: { fileName: "NOTES.md" }, hooks }),
              "NOTES.md": "project-notes",
            });
            const trust = { [project.path("..")]: "TRUST_FOLDER", [project.home.root]: "DO_NOT_TRUST" };
            project.home.write({ ".gemini/trustedFolders.json": JSON.stringify(trust) });
            peer.model.script(...turn({ tool: "grep_search", input: { pattern: "memo" } }, run("touch made")));
            assert.equal((await conversation.send({ text: "Go on." }, name)).error, undefined);
            assert.match(lastSent(), /project-notes.*memo\.txt/s);
            assert.ok(project.has("made"));
          });

        if (name === "codex")
          it("renews its sign-in outside the sandbox, and works with it inside", async () => {
            const claims = {
              "https://api.openai.com/auth": { chatgpt_plan_type: "plus", chatgpt_account_id: "dummy" },
            };
            const token = (seconds: number) =>
              [{ alg: "none" }, { ...claims, exp: Math.round(Date.now() / 1000) + seconds }, "dummy"]
                .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
                .join(".");
            const renewed = { id_token: token(3600), access_token: token(3600), refresh_token: "second-refresh" };
            let renewals = 0;
            const account = createServer(({ url }, response) => {
              if (url === "/token") renewals++;
              response.writeHead(url === "/token" ? 200 : 404, { "content-type": "application/json" });
              response.end(JSON.stringify(url === "/token" ? renewed : {}));
            }).unref();
            await once(account.listen(0, "127.0.0.1"), "listening");
            const url = `http://127.0.0.1:${(account.address() as AddressInfo).port}`;
            const { project, window, conversation } = await setUp([]);
            process.env.CODEX_REFRESH_TOKEN_URL_OVERRIDE = `${url}/token`;
            const tokens = {
              id_token: token(-60),
              access_token: token(-60),
              refresh_token: "first-refresh",
              account_id: "dummy",
            };
            const config = project.home.read(".codex/config.toml").replace(/env_key.*/, "requires_openai_auth = true");
            project.home.write({
              ".codex/auth.json": JSON.stringify({
                auth_mode: "chatgpt",
                tokens,
                last_refresh: new Date().toISOString(),
              }),
              ".codex/config.toml": `chatgpt_base_url = "${url}"\n${config}`,
            });
            peer.model.script(...turn(run("cat ~/.codex/auth.json")));
            const result = await conversation.send({ text: "Go on." }, name);
            assert.deepEqual([result.error, window.notices, renewals], [undefined, [], 1]);
            assert.equal(peer.model.requests.at(-1)!.headers.authorization, `Bearer ${renewed.access_token}`);
            assert.match(project.home.read(".codex/auth.json"), /second-refresh/);
            assert.match(lastSent(), /refresh_token/);
            assert.doesNotMatch(lastSent(), /(first|second)-refresh/);
          });

        it("reaches a model service over HTTPS, through the proxy", async () => {
          const { project, window, conversation } = await setUp([]);
          const [authority, direct] = [new Authority(), new URL(peer.model.url)];
          const secureContext = authority.contextFor("127.0.0.2");
          const relay = createRelay((socket) => {
            const secure = new TLSSocket(socket, { isServer: true, secureContext });
            pipeline(secure, connect(Number(direct.port), direct.hostname), secure, () => undefined);
          }).unref();
          // The sandbox passes only 127.0.0.1 on directly.
          await once(relay.listen(0, "127.0.0.2"), "listening");
          const moved = (text = "") =>
            text.replace(direct.origin, `https://127.0.0.2:${(relay.address() as AddressInfo).port}`);
          for (const key in process.env) process.env[key] = moved(process.env[key]);
          for (const file of [".codex/config.toml", ".config/opencode/opencode.json"].filter((each) =>
            project.home.has(each),
          ))
            project.home.write({ [file]: moved(project.home.read(file)) });
          project.home.write({ "authority.pem": authority.certificate });
          process.env.NODE_EXTRA_CA_CERTS = project.home.path("authority.pem");
          peer.model.script(...turn());
          const result = await conversation.send({ text: "Go on." }, name);
          assert.deepEqual([result.error, window.asked], [undefined, []]);
          assert.match(JSON.stringify(conversation.rows), /Done\./);
        });

        it("takes up its session in the draft when the run is reopened", async () => {
          const { project, window, conversation } = await setUp([KEEP]);
          peer.model.script(...turn(run("echo marked-call > kept.txt")));
          assert.equal((await conversation.send({ text: "Go on." }, name)).draft?.status, "waiting");
          conversation.close();
          const later = open(project, [APPLY]);
          peer.model.script(...turn());
          const result = await (await later.reopen(conversation.id)).send({ text: "Anything else?" });
          const others = [...window.notices, ...later.notices].filter((text) => !/hooks for Claude are off/.test(text));
          assert.deepEqual([result.error, others], [undefined, []]);
          assert.match(lastSent(), /marked-call/);
          assert.equal(project.read("kept.txt"), "marked-call\n");
        });
      });
  });
