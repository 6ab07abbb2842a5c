import assert from "node:assert/strict";
import { once } from "node:events";
import { appendFileSync, readdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { text } from "node:stream/consumers";
import { loopbackVariables } from "../../../src/bridges/acp/draft-site";
import { checkFitsDraft } from "../../../src/bridges/acp/placement";
import { profileOf } from "../../../src/bridges/acp/presets";
import type { BackEnd } from "../../../src/policy/modes";
import { eventually } from "../../support/eventually";
import { AVAILABLE, useBackEnd } from "../back-ends/back-ends";
import { callsIn, command, diff, folderInDraft, folderOfDraft, ScriptedAgent } from "../bridges/acp-scripted";
import { assertEnded } from "../tools/processes";
import { APPLY, DEPENDENCIES, KEEP, namesIn, repository, useDrafting, type Reply } from "./drafting";

const REVIEWED = "Your draft was reviewed by the user, and is not applied yet. They said:";

for (const backEnd of AVAILABLE)
  describe(`another vendor's agent in a draft, back end ${backEnd}`, () => suite(backEnd));

it("reaches a model on this machine through the proxy where the sandbox has no loopback of its own", () => {
  assert.deepEqual(loopbackVariables(["localhost:11434"], "darwin"), { NO_PROXY: "", no_proxy: "" });
  assert.deepEqual(loopbackVariables(["api.example.com"], "darwin"), {});
  assert.deepEqual(loopbackVariables(["localhost:11434"], "linux"), {});
});

it("refuses an agent that must listen on a port where the sandbox allows none", () => {
  const check = (name: string, platform: NodeJS.Platform) =>
    checkFitsDraft(profileOf(name, []), "portable", "", platform);
  assert.throws(() => check("opencode", "darwin"), /opencode cannot work in a draft: it must listen on a port/);
  check("opencode", "linux");
  check("claude", "darwin");
});

function suite(backEnd: BackEnd) {
  const { open } = useDrafting();
  const servers: Server[] = [];
  const inherited = process.env;
  beforeEach(() => (process.env = { PATH: inherited.PATH }));
  afterEach(() => {
    process.env = inherited;
    for (const server of servers.splice(0)) server.close().closeAllConnections();
  });
  const switchTo = useBackEnd(backEnd);

  async function listen(listener: RequestListener) {
    const server = createServer(listener);
    servers.push(server);
    await once(server.listen(0, "127.0.0.1"), "listening");
    return `127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  /** Its script is written afterwards. All that it hears comes through its model service. */
  async function setUp(replies: Reply[] = [], { name = "mine", settings = {}, project = repository() } = {}) {
    const agent = new ScriptedAgent();
    const service = await listen((request, response) => {
      void text(request).then((line) => (appendFileSync(agent.path("heard.jsonl"), line), response.end()));
    });
    const env = { ...agent.entry.env, SCRIPTED_BASE_URL: `http://${service}/` };
    const agents = { [name]: { ...agent.entry, env, files: [agent.root] } };
    project.userSettings = { defaultMode: "draft", agents, ...settings };
    const window = open(project, replies);
    const conversation = window.adopt(await window.assent.start("Go."));
    const send = (task = "Go.") => conversation.send({ text: task }, name);
    const go = (steps: object[], more = {}) => (agent.script({ "Go.": steps, ...more }), send());
    const tools = () => window.asked.map(({ call }) => call.tool);
    const inDraft = (file = ".") => path.join(folderInDraft(backEnd, project, conversation.id), file);
    return { ...window, agent, project, service, conversation, send, go, tools, inDraft };
  }

  if (backEnd === "none") {
    it("is refused before a copy is made, and runs again in another mode", async () => {
      const { agent, project, go, conversation } = await setUp();
      const steps = [{ writeItself: ["a", "a"] }];
      assert.match((await go(steps)).error!, /cannot work in a draft: there is no sandbox.*Switch to another mode/);
      assert.deepEqual([agent.heard("session"), conversation.hasDraft, project.has("a")], [[], false, false]);
      conversation.setMode("default");
      assert.deepEqual([(await go(steps)).error, project.has("a")], [undefined, true]);
    });

    it("is ended by a switch into Draft mode, and does not start again", async () => {
      const switching = () => (conversation.setMode("draft"), new Promise<never>(() => undefined));
      const { agent, project, go, conversation } = await setUp([switching], { settings: { defaultMode: "default" } });
      const result = await go([{ ask: command("./tools/make.sh") }, { writeItself: ["a", "a"] }]);
      assert.match(result.error!, /there is no sandbox/);
      assert.deepEqual([agent.heard("session"), conversation.hasDraft], [["new"], false]);
      assert.ok(!project.has("a"));
    });

    if (process.platform === "linux")
      it("does not go on with a draft whose sandbox has stopped working", async () => {
        switchTo("portable");
        const { agent, project, go, conversation } = await setUp([KEEP]);
        await go([{ writeItself: ["a", "a"] }]);
        conversation.setMode("default");
        conversation.close();
        switchTo("none");
        agent.script({ "Go.": [{ writeItself: ["b", "b"] }] });
        const again = await open(project, [KEEP]).reopen(conversation.id);
        assert.match((await again.send({ text: "Go." })).error!, /there is no sandbox/);
        assert.deepEqual([agent.heard("session"), again.hasDraft, project.has("b")], [[], true, false]);
      });
    return;
  }

  it("has the paths of its own folder judged and shown as the workspace's", async () => {
    const settings = { deny: ["edit(lib/**)", "read(vault/**)"] };
    const { agent, project, go, inDraft, conversation } = await setUp([APPLY], { settings });
    const result = await go([
      { ask: diff(inDraft("lib/main.js"), "main", "x") },
      { ask: diff(`${inDraft("tools")}/../lib/main.js`, "main", "x") },
      { ask: { kind: "read", rawInput: { path: inDraft("vault/memo.txt") } } },
      { ask: { kind: "execute", rawInput: { command: "rm main.js", cwd: inDraft("lib") } } },
      { ask: command(`cat ${inDraft("vault/memo.txt")}`) },
      { write: { path: inDraft("lib/new.js"), content: "x" } },
      {
        ask: diff(inDraft("todo.txt"), "one", "1"),
        then: [{ write: { path: inDraft("todo.txt"), content: "1\ntwo\n" } }],
      },
      { read: { path: inDraft("todo.txt") } },
      { ask: { kind: "search", rawInput: { pattern: "x", path: inDraft("tools") } } },
      { ask: command(`cd ${inDraft("tools")} && ls ../lib "$TMPDIR" ~ > "$TMPDIR/list"`) },
      { run: { command: "touch made", cwd: inDraft("tools") } },
      { run: { command: `cd ${project.root} && touch too` } },
    ]);
    assert.deepEqual(agent.heard("folder"), [inDraft()]);
    assert.deepEqual(agent.heard("answer"), [...Array(5).fill("reject_once"), ...Array(3).fill("allow_once")]);
    assert.deepEqual([agent.heard("read"), result.draft?.status], [["1\ntwo\n"], "applied"]);
    assert.equal(project.git("status", "--short"), " M todo.txt\n?? too\n?? tools/made");
    const files = callsIn(conversation.rows).filter(({ tool }) => tool.endsWith("_file"));
    assert.deepEqual(
      files.map(({ subject }) => subject),
      ["lib/main.js", "lib/main.js", "vault/memo.txt", "lib/new.js", "todo.txt"],
    );
  });

  it("cannot lose a write to the workspace's own path without an error", async () => {
    const { agent, project, go } = await setUp([APPLY]);
    await go([{ runItself: `touch other; mkdir -p ${project.root} && echo a > ${project.path("a")} && echo written` }]);
    assert.equal(/^written$/m.test(agent.heard("printed")[0]), project.has("a"));
  });

  it("takes up a session only in the folder that it was opened in", async () => {
    const { agent, project, send, conversation, inDraft } = await setUp([APPLY], {
      settings: { defaultMode: "default" },
    });
    const turn = async (mode: "draft" | "default", steps: object[] = []) => {
      conversation.setMode(mode);
      agent.script({ "Go.": steps }, { loads: true });
      assert.equal((await send()).error, undefined);
      return [...agent.heard("session"), ...agent.heard("folder")];
    };
    const movedTo = (folder: string) => (backEnd === "overlay" ? ["load s1"] : ["new", folder]);
    await turn("default");
    assert.deepEqual(await turn("draft"), movedTo(inDraft()));
    conversation.stop();
    assert.deepEqual(await turn("draft", [{ writeItself: ["a", "a"] }]), ["load s1"]);
    assert.deepEqual(await turn("default"), movedTo(project.root));
    assert.equal(/You now work on the user's own files/.test(agent.heard("prompt")[0]), backEnd !== "overlay");
  });

  it("ends what it left running on the host when the person chooses Draft mode between turns", async () => {
    const { agent, go, conversation } = await setUp([], { settings: { defaultMode: "default" } });
    await go([{ spawn: true }]);
    conversation.setMode("draft");
    await assertEnded(`pid ${agent.heard("pids")[0].join(" pid ")}`, 2);
  });

  it("keeps what it does, asked or not, for one review, and hears the comments", async () => {
    const { agent, project, go, tools, send, inDraft } = await setUp([
      (request) => {
        assert.deepEqual(namesIn(request, project.root), ["README.md", "a", "b", "c", "d", "e", "todo.txt"]);
        assert.equal(project.git("status", "--short"), "");
        return { choice: "reject", feedback: "Drop b." };
      },
      APPLY,
    ]);
    const [readme, todo] = [project.path("README.md"), inDraft("todo.txt")];
    const result = await go(
      [
        { writeItself: ["a", "a\n"] },
        { runItself: "echo b > b; rm todo.txt; echo three > todo.txt; echo x > ~/.zshrc" },
        {
          ask: command("./tools/make.sh"),
          then: [{ run: { command: "./tools/make.sh" } }, { writeItself: ["c", "c\n"] }],
        },
        { ask: diff(todo, "three", "four"), then: [{ writeItself: [todo, "four\n"] }] },
        { write: { path: readme, content: "bye\n" } },
        { write: { path: project.path("d"), content: "d\n" } },
        { run: { command: "cat a d > e" } },
        { read: { path: project.path("e") } },
      ],
      { [REVIEWED]: [{ runItself: "rm b" }] },
    );
    assert.deepEqual(
      [result.error, result.draft?.status, tools()],
      [undefined, "applied", ["apply_draft", "apply_draft"]],
    );
    assert.deepEqual([agent.heard("answer"), agent.heard("read")], [["allow_once", "allow_once"], ["a\nd\n"]]);
    assert.match(agent.heard("prompt")[1], /They said:\nDrop b\./);
    assert.deepEqual([project.has("b"), project.read("todo.txt"), project.home.read(".zshrc")], [false, "four\n", ""]);

    project.write({ later: "mine\n" });
    agent.script({ "More.": [{ runItself: "cat later" }] });
    await send("More.");
    assert.match(agent.heard("prompt")[0], /^More\.\n\nYour draft was applied/);
    assert.deepEqual([agent.heard("session"), agent.heard("printed")], [[], ["mine\n"]]);
  });

  it("obeys the rules, and gets nothing of the host by having asked about its own call", async () => {
    const { agent, project, go, asked } = await setUp([KEEP, KEEP, KEEP], { settings: { deny: ["run(mkdir *)"] } });
    const [secret, diary] = [project.path(".env"), project.home.path("diary.txt")];
    await go([
      { ask: command("mkdir x") },
      {
        ask: { kind: "read", rawInput: { path: secret } },
        then: [{ runItself: "cat .env" }, { read: { path: secret } }],
      },
      { ask: command(`cat ${diary}`), then: [{ run: { command: `cat ${diary}` } }] },
      { ask: diff(diary, null, "x"), then: [{ write: { path: diary, content: "x" } }] },
      { ask: { kind: "other", name: "send_mail" } },
    ]);
    assert.deepEqual(agent.heard("answer"), ["reject_once", "allow_once", "allow_once", "allow_once", "reject_once"]);
    assert.deepEqual(
      asked.map(({ call }) => call.tool),
      ["read_file", "write_file", "mine_send_mail"],
    );
    assert.match(agent.heard("printed")[0], /Permission denied/);
    assert.match(agent.heard("ran")[0].output, /No such file/);
    assert.doesNotMatch(agent.read("heard.jsonl"), /dummy|dear/);
    assert.equal(project.home.read("diary.txt"), "dear\n");
  });

  it("has any host but its model service decided, and a deny rule holds for that too", async () => {
    const { agent, go, asked, project, service, send, assent } = await setUp([KEEP, APPLY]);
    let visits = 0;
    const other = await listen((_request, response) => response.end(`visit ${++visits}`));
    const throughProxy = { runItself: `curl -s --noproxy "" http://${other}/` };
    await go([{ runItself: `curl -sS http://${other}/` }, throughProxy]);
    assert.match(agent.heard("printed").join(), /connect.*Rejected by the user/s);
    assert.deepEqual([visits, asked.map(({ call }) => call.args.host)], [0, [other]]);
    await go([throughProxy]);
    assert.deepEqual(agent.heard("printed"), ["visit 1"]);

    project.userSettings = { ...project.userSettings, deny: [`send(${service})`] };
    assent.config.refresh();
    assert.match((await send()).error!, /Denied: a program sends data to 127/);
  });

  describe("its sign-in", () => {
    const signedIn = (expiresAt: number) =>
      JSON.stringify({
        claudeAiOauth: { accessToken: "own-access", refreshToken: "own-refresh", expiresAt },
        mcpOAuth: "foreign",
      });

    it("is all that it gets, and nothing that it writes reaches its real folder", async () => {
      const { agent, project, go, conversation } = await setUp([KEEP], { name: "claude" });
      const files = {
        ".claude/.credentials.json": signedIn(Date.now() + 3_600_000),
        ".claude/settings.json": JSON.stringify({
          model: "own-model",
          hooks: "foreign",
          env: { DB_PASSWORD: "foreign" },
        }),
        ".claude/CLAUDE.md": "own-notes",
        ".claude/projects/other/1.jsonl": "foreign",
        ".claude.json": JSON.stringify({ oauthAccount: "own-account", mcpServers: "foreign" }),
        ".codex/auth.json": "foreign",
      };
      project.home.write(files);
      Object.assign(process.env, { ANTHROPIC_MODEL: "own-variable", OPENAI_API_KEY: "foreign", GH_TOKEN: "foreign" });
      const look = { runItself: "cd ~; find . .claude/ -path ./.assent -prune -o -type f -exec cat {} +; env" };
      await go([
        look,
        {
          runItself:
            "echo kept > a; cd ~/.claude; for f in settings.json .credentials.json hook; do echo planted > $f; done",
        },
      ]);
      const [seen] = agent.heard("printed");
      for (const own of ["access", "model", "notes", "account", "variable"])
        assert.match(seen, new RegExp(`own-${own}`));
      assert.doesNotMatch(seen, /foreign|own-refresh/);
      for (const [file, content] of Object.entries(files)) assert.equal(project.home.read(file), content);
      assert.ok(!project.home.has(".claude/hook"));

      const copies = () =>
        readdirSync(project.home.path(".assent"), { recursive: true }).filter((each) =>
          /credentials/.test(String(each)),
        );
      assert.notDeepEqual(copies(), []);
      conversation.stop();
      await eventually(() => assert.deepEqual(copies(), []));
    });

    it("is found where its variable says, whatever a command has left there, with its rules for the draft", async () => {
      const { agent, project, go, conversation, inDraft } = await setUp([KEEP, KEEP], { name: "claude" });
      const elsewhere = project.path("../settings");
      process.env.CLAUDE_CONFIG_DIR = elsewhere;
      const settings = (root: string) => ({ permissions: { deny: [`Read(/${root}/vault/**)`] }, env: {} });
      project.write({ "../settings/settings.json": JSON.stringify(settings(project.root)) });
      const at = '"$CLAUDE_CONFIG_DIR"';
      await go([{ runItself: `touch a; rm -r ${at}; mkdir ${at}; echo {} > ${at}/settings.json` }]);
      conversation.stop();
      await go([{ runItself: `cat ${at}/settings.json` }]);
      assert.deepEqual(JSON.parse(agent.heard("printed")[0]), settings(inDraft()));
    });

    it("is cleared without following a link in the place of its folder", async () => {
      const { project, go, conversation } = await setUp([KEEP, KEEP], { name: "claude" });
      await go([{ writeItself: ["a", "a"] }]);
      const own = path.join(folderOfDraft(project, conversation.id), "agent", "0");
      renameSync(own, `${own}.old`);
      symlinkSync(project.home.path("notes"), own);
      conversation.stop();
      assert.equal((await go([])).error, undefined);
      assert.deepEqual(readdirSync(project.home.path("notes")), ["a.md"]);
    });

    it("is renewed by its own program outside the sandbox, which gets no prompt", async () => {
      const { agent, project, send } = await setUp([], { name: "claude" });
      const file = ".claude/.credentials.json";
      project.home.write({ [file]: signedIn(Date.now() - 1000) });
      const renewed = signedIn(Date.now() + 3_600_000).replace("own-access", "renewed");
      agent.script({ "Go.": [{ runItself: `cat ~/${file}` }] });
      const result = send();
      await eventually(() => assert.deepEqual(agent.heard("session"), ["new"]));
      project.home.write({ [file]: renewed });
      assert.equal((await result).error, undefined);
      assert.deepEqual([agent.heard("session").length, agent.heard("prompt").length], [2, 1]);
      assert.match(agent.heard("printed")[0], /renewed/);
    });
  });

  describe("its process", () => {
    const where = { runItself: `test -n "$NODE_USE_ENV_PROXY" && echo inside || echo outside` };

    it("follows the mode between turns, but stays with work that is not reviewed", async () => {
      const { agent, project, go, conversation } = await setUp([KEEP, APPLY], { settings: { defaultMode: "default" } });
      const turn = async (...steps: object[]) => (await go([where, ...steps]), agent.heard("printed")[0].trim());
      assert.equal(await turn({ say: "First words." }), "outside");
      conversation.setMode("draft");
      assert.equal(await turn({ writeItself: ["a", "a"] }), "inside");
      assert.match(agent.heard("prompt")[0], /You: First words\..*You work in a draft/s);
      conversation.setMode("default");
      assert.equal(await turn(), "inside");
      assert.equal(await turn({ writeItself: ["b", "b"] }), "outside");
      assert.deepEqual([project.has("a"), project.has("b"), conversation.hasDraft], [true, true, false]);
    });

    it("is ended by a switch into Draft mode, and its waiting request is not allowed", async () => {
      const switching = () => (conversation.setMode("draft"), new Promise<never>(() => undefined));
      const { agent, project, go, conversation } = await setUp([switching, KEEP], {
        settings: { defaultMode: "default" },
      });
      const result = await go([where, { ask: command("./tools/make.sh"), then: [{ writeItself: ["a", "a"] }] }]);
      assert.deepEqual(agent.heard("printed"), ["outside\n", "inside\n"]);
      assert.deepEqual([result.draft?.status, project.has("a")], ["waiting", false]);
    });

    it("carries out a plan that is approved into Draft mode", async () => {
      const { project, go, tools } = await setUp([{ choice: "once", mode: "draft" }, KEEP], {
        settings: { defaultMode: "plan" },
      });
      const write = { writeItself: ["a", "a"] };
      const plan = { ask: { kind: "switch_mode", rawInput: { plan: "Make a." } }, then: [write] };
      await go([plan], { "I approved this plan. Carry it out:": [write] });
      assert.deepEqual([tools(), project.has("a")], [["present_plan", "apply_draft"], false]);
    });

    it("stays in the draft for the rest of a turn in which the person leaves Draft mode", async () => {
      const leaving = () => (conversation.setMode("accept_edits"), APPLY);
      const { project, go, conversation } = await setUp([
        leaving,
        (request) => (names.push(...namesIn(request, project.root)), KEEP),
      ]);
      const names: string[] = [];
      await go([
        { ask: { kind: "other", name: "wait" } },
        { write: { path: project.path("a"), content: "a" } },
        { writeItself: ["b", "b"] },
      ]);
      assert.deepEqual([names, project.git("status", "--short")], [["a", "b"], ""]);
    });

    it("ends with Stop or a reload, and the next one finds the draft", async () => {
      const { agent, project, go, conversation } = await setUp();
      const marker = `sleep 600.${process.pid}`;
      const commandOf = (pid: string) => readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim();
      const isSleeping = () =>
        readdirSync("/proc").some((pid) => {
          try {
            return commandOf(pid) === marker;
          } catch {
            return false;
          }
        });
      for (const end of [() => conversation.stop(), () => conversation.close()]) {
        const result = go([{ runItself: `echo line >> a; ${marker}` }]);
        await eventually(() => assert.ok(isSleeping()));
        end();
        assert.equal((await result).status, "stopped");
        await eventually(() => assert.ok(!isSleeping()));
      }
      agent.script({ "Go.": [where] });
      const again = await open(project, [APPLY]).reopen(conversation.id);
      assert.equal((await again.resume()).draft?.status, "applied");
      assert.deepEqual([agent.heard("printed"), project.read("a")], [["inside\n"], "line\nline\n"]);
    });

    if (backEnd === "overlay")
      it("starts again where a new rule has the sandbox mounted anew", async () => {
        const project = repository();
        project.write(DEPENDENCIES);
        const restricting = () => {
          project.userSettings = { ...project.userSettings, deny: ["read(node_modules/p0/f0.js)"] };
          return (assent.config.refresh(), APPLY);
        };
        const { agent, go, notices, assent } = await setUp([restricting, APPLY], { project });
        const result = await go([
          { ask: { kind: "other", name: "wait" } },
          { run: { command: "true" } },
          { runItself: "cat node_modules/p0/f0.js" },
        ]);
        assert.equal(result.error, undefined);
        assert.match(notices.join(), /starts again, as its sandbox had to/);
        assert.match(agent.heard("printed").join(), /^cat: .*Permission denied/);
      });
  });
}
