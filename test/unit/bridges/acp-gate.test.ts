import assert from "node:assert/strict";
import { commandLine } from "../../../src/bridges/acp/terminals";
import { useRuns } from "./acp-runs";
import { callsIn, command, diff } from "./acp-scripted";

const reject = async () => ({ choice: "reject" }) as const;

describe("what an ACP agent asks for", () => {
  const runs = useRuns();
  const at = (file: string) => runs.project.path(file);

  it("is answered only once, or cancelled where the agent offers no such answer", async () => {
    const [marking, denied] = [command("touch a"), command("rm todo.txt")];
    const { agent, asked, statuses } = await runs.run(
      [
        { ask: marking },
        { ask: denied },
        { ask: denied, options: ["allow_once", "reject_always"] },
        { ask: marking, options: ["allow_always", "reject_once"] },
      ],
      { settings: { deny: ["run(rm *)"] } },
    );
    assert.deepEqual(agent.heard("answer"), ["allow_once", "reject_once", "cancelled", "reject_once"]);
    assert.deepEqual([asked.length, asked[0]!.agent], [1, "mine"]);
    assert.deepEqual(statuses(), ["done", "denied", "denied", "failed"]);
  });

  it("is never allowed by its title, a borrowed name, or a rule where the shell is unknown", async () => {
    const asks = [
      command("npm test"),
      { kind: "execute", title: "ls" },
      { kind: "read", title: "README.md" },
      { kind: "other", name: "read_file", rawInput: { path: "README.md" } },
      { kind: "read", rawInput: { command: "touch a" }, locations: [{ path: at("README.md") }] },
      diff(at("todo.txt"), "not in the file", "x"),
    ];
    const settings = { allow: ["@checks", "edit(**)"] };
    const { agent, asked } = await runs.run(
      asks.map((ask) => ({ ask })),
      { settings, ask: reject },
    );
    assert.deepEqual(
      agent.heard("answer"),
      asks.map(() => "reject_once"),
    );
    assert.deepEqual(
      asked.map(({ verdict }) => verdict.always),
      [[], [], [], ["mine_read_file"], [], []],
    );
  });

  it("is judged in the folder that a preset names, and asks where that is unclear", async () => {
    const note = (text: string) => ({
      ask: { kind: "execute", title: "touch a", content: [{ type: "content", content: { type: "text", text } }] },
    });
    const { agent } = await runs.run(
      ["[in lib] (Mark)", "[in vault]", "[in lib] (x]", `[current working directory ${runs.project.root}]`, ""].map(
        note,
      ),
      { name: "gemini", settings: { allow: ["edit(lib/**)"] }, ask: reject },
    );
    assert.deepEqual(agent.heard("answer"), ["allow_once", ...Array(4).fill("reject_once")]);
  });

  it("asks where the update with a command's folder never comes", async () => {
    const started = { ...command("ls"), status: "in_progress" };
    const scene = { name: "opencode", traits: { modes: ["build"] }, ask: reject };
    const { agent } = await runs.run([{ ask: started }, { ask: command("ls") }], scene);
    assert.deepEqual(agent.heard("answer"), ["allow_once", "reject_once"]);
  });

  it("faces the rules on reading, searching, fetching, moving and deleting", async () => {
    const memo = at("vault/memo.txt");
    const { asked, statuses } = await runs.run(
      [
        { kind: "read", locations: [{ path: at("README.md") }] },
        { kind: "read", locations: [{ path: at("README.md") }], rawInput: { file_path: memo } },
        { kind: "search", rawInput: { pattern: "m", path: "vault" } },
        { kind: "fetch", rawInput: { url: "https://example.invalid/a" } },
        { kind: "move", rawInput: { source: memo, destination: at("m.txt") } },
        { kind: "delete", locations: [{ path: at("todo.txt") }] },
        diff(at("todo.txt"), "one\ntwo\n", ""),
      ].map((ask) => ({ ask })),
      { settings: { deny: ["read(vault/**)", "fetch(example.invalid)", "delete(todo.txt)"] } },
    );
    assert.deepEqual([asked, statuses()], [[], ["done", ...Array(6).fill("denied")]]);
  });

  it("is not disguised by an argument that its tool ignores", async () => {
    const [memo, status] = [at("vault/memo.txt"), "in_progress"];
    const { statuses } = await runs.run(
      [
        { kind: "read", status, rawInput: { filePath: memo, command: "ls" } },
        { ...diff(memo, null, "x"), status, rawInput: { command: "ls" } },
        { kind: "read", status, rawInput: { file_path: "README.md", filePath: memo } },
        { kind: "search", status, rawInput: { pattern: "m", file_path: "README.md" } },
      ].map((ask) => ({ ask })),
      { name: "opencode", traits: { modes: ["build"] }, settings: { deny: ["read(vault/**)"] }, ask: reject },
    );
    assert.deepEqual(statuses(), Array(4).fill("denied"));
  });

  it("shows a fragment as the whole file, and can undo what the agent then writes", async () => {
    runs.project.write({ "todo.txt": "one\r\ntwo\r\n" });
    const after = "one\r\n2\r\n3\r\n";
    const { asked, conversation } = await runs.run([
      { ask: diff(at("todo.txt"), "two", "2\n3"), then: [{ writeItself: [at("todo.txt"), after] }] },
    ]);
    assert.deepEqual(asked[0]!.changes!.files, [
      { path: at("todo.txt"), before: "one\r\ntwo\r\n", after, editable: false },
    ]);
    assert.deepEqual(await conversation.journal.undoable(), [callsIn(conversation.rows)[0]!.id]);
  });

  it("is refused where the file changed during the review", async () => {
    const ask = async () => (runs.project.write({ "todo.txt": "mine\n" }), { choice: "once" } as const);
    const { agent } = await runs.run([{ ask: diff(at("todo.txt"), null, "x\n") }], { ask });
    assert.deepEqual(agent.heard("answer"), ["reject_once"]);
  });

  it("covers exactly the approved write and command, once", async () => {
    const write = (content: string) => ({ write: { path: at("new.txt"), content } });
    const [line, marking] = ["echo x >> marks", { run: { command: "bash", args: ["-c", "echo x >> marks"] } }];
    const ask = async ({ calls }: { calls: readonly { args: object }[] }) =>
      ({ choice: calls.some(({ args }) => "content" in args || "cwd" in args) ? "reject" : "once" }) as const;
    const { agent, asked } = await runs.run(
      [
        { ask: diff(at("new.txt"), null, "a\n"), then: [write("other\n"), write("a\n"), write("a\n")] },
        { ask: command(line), then: [{ run: { command: line, cwd: at("lib") } }, marking, marking] },
        { ask: command(line) },
        marking,
      ],
      { ask },
    );
    assert.deepEqual(
      agent.heard("wrote").map((result) => result === "ok"),
      [false, true, false],
    );
    assert.deepEqual([runs.project.read("new.txt"), runs.project.read("marks")], ["a\n", "x\n"]);
    assert.deepEqual([runs.project.has("lib/marks"), asked.length], [false, 8]);
  });

  it("writes the reviewer's edits where the agent has Assent write", async () => {
    const write = { path: at("todo.txt"), content: "1\n" };
    const { asked } = await runs.run([{ ask: diff(write.path, "one\ntwo\n", "1\n"), then: [{ write }] }], {
      name: "gemini",
      edits: () => new Map([[write.path, "mine\n"]]),
    });
    assert.deepEqual([asked.length, asked[0]!.changes!.files[0]!.editable], [1, true]);
    assert.equal(runs.project.read("todo.txt"), "mine\n");
  });

  it("gates files and terminals that come with no request", async () => {
    const { agent, asked } = await runs.run(
      [
        ...[{ path: at("todo.txt"), line: 2, limit: 1 }, { path: at("alias") }, { path: at("none") }].map((read) => ({
          read,
        })),
        { write: { path: at("todo.txt"), content: "x" } },
        { run: { command: "echo", args: ["$HOME; é", "éé"], outputByteLimit: 4 } },
        { run: { command: "sleep 600" }, kill: true },
        { run: { command: "ls", env: [{ name: "LD_PRELOAD", value: "./x.so" }] } },
      ],
      { ask: reject },
    );
    assert.match(agent.heard("read").join("|"), /^two\n\|error: The user rejected.*\|error: Resource not found$/);
    const [echoed, killed, refused] = agent.heard("ran");
    assert.deepEqual(echoed, { output: "é\n", truncated: true, exitStatus: { exitCode: 0 } });
    assert.deepEqual(killed.exitStatus, { signal: "SIGTERM" });
    assert.match(refused, /rejected/);
    assert.deepEqual([asked.length, runs.project.read("todo.txt")], [3, "one\ntwo\n"]);
  });

  it("passes a reason for a rejection on as a follow-up, and fails where nobody can answer", async () => {
    const steps = [{ ask: diff(at("new.txt"), null, "a\n") }];
    const { agent } = await runs.run(steps, { ask: async () => ({ choice: "reject", feedback: "Use lib." }) });
    assert.deepEqual(agent.heard("prompt"), ["Go.", "Use lib."]);
    const { status, needs } = await runs.run(steps, { isAbsent: true });
    assert.deepEqual([status, needs], ["failed", ["edit(new.txt)"]]);
  });

  it("keeps a terminal's words apart in each shell", () => {
    const request = { command: "git", args: ["it's", "~"], env: [{ name: "A", value: "b c" }] };
    assert.equal(commandLine(request, "linux"), `A='b c' git 'it'\\''s' '~'`);
    assert.equal(commandLine(request, "win32"), `$env:A = 'b c'; & 'git' 'it''s' '~'`);
    assert.throws(() => commandLine({ command: "ls", env: [{ name: "A;b", value: "" }] }), /not a variable's name/);
  });
});
