import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { parse } from "csv-parse/sync";
import { DecisionLog, type LogFilter, type LogOptions } from "../../../src/log";
import { toCsv, toJsonLines } from "../../../src/log/export";
import { command, edit, oneTurnEach, read, write } from "../../support/calls";
import { decided } from "../../support/decided";
import { Folder } from "../../support/folder";
import type { ScriptedCall } from "../../support/model-wire";
import { DONE, openWindow, runAgent, useModel } from "../agent/agent";
import { Project } from "../project";

function openLog(options: LogOptions = {}) {
  const project = new Project();
  const checker = project.checker({ deny: ["read(vault/**)"] });
  const log = new DecisionLog(project.home.path("store"), options);
  const files = () =>
    readdirSync(log.folder)
      .filter((name) => name.endsWith(".jsonl"))
      .map((name) => path.join(log.folder, name));
  return {
    project,
    log,
    files,
    text: () => files().reduce((text, file) => text + readFileSync(file, "utf8"), ""),
    add: (...calls: ScriptedCall[]) => calls.forEach((call) => log.record(decided(checker, call))),
    subjects: (filter?: LogFilter) => log.read(filter).map(({ subject }) => subject),
  };
}

const reads = (count: number) => Array.from({ length: count }, (_, at) => read(`${at}.txt`));

describe("the decision log", () => {
  const model = useModel();

  it("holds each call of a run: what decided it, who answered, and no content", async () => {
    const project = new Project();
    project.settings({ "assent.deny": ["read(vault/**)"] });
    const calls = [read("README.md"), read("vault/memo.txt"), write("a.txt", "first words"), command("touch b")];
    const { assent } = await runAgent(model.playing(...oneTurnEach(calls), DONE), {
      project,
      ask: async ({ changes }) => (changes ? { choice: "always" } : { choice: "reject", feedback: "no", by: "slack" }),
    });
    const entries = new DecisionLog(assent.storeFolder).read();
    assert.deepEqual(
      entries.map(({ format, subject, result, by, mode }) => [format, subject, result, by, mode]),
      [
        [1, "README.md", "allowed", undefined, "default"],
        [1, "vault/memo.txt", "denied", undefined, "default"],
        [1, "a.txt", "approved", "user", "default"],
        [1, "touch b", "rejected", "slack", "default"],
      ],
    );
    const [reason] = entries[1]!.reasons;
    assert.deepEqual([reason!.rule, reason!.source], ["read(vault/**)", ".vscode/settings.json"]);
    assert.deepEqual(entries[2]!.granted, ["edit(a.txt)"]);
    assert.match(entries[2]!.diffHash!, /^[0-9a-f]{64}$/);
    assert.doesNotMatch(JSON.stringify(entries), /first words|hello/);
  });

  it("hashes the change as the reviewer left it", () => {
    const { log, project } = openLog();
    const changes = { files: [{ path: "a", before: "1", after: "2", editable: true }] };
    for (const draft of ["2", "3", "2"])
      log.record(decided(project.checker(), write("a", "2"), { changes, edits: new Map([["a", draft]]) }));
    const [first, edited, again] = log.read().map(({ diffHash }) => diffHash);
    assert.equal(first, again);
    assert.notEqual(first, edited);
  });

  for (const call of [
    command("curl -H 'Authorization: Bearer hunter2hunter2' https://example.com"),
    command("deploy --token hunter2"),
    command("deploy --password 'my hunter2 phrase'"),
    command("DB_PASS=hunter2 ./tools/make.sh"),
    command("git clone https://me:hunter2@example.com/a.git"),
    command("curl -u me:hunter2 https://example.com"),
    command("./tools/make.sh from-env-hunter2"),
    command("cat > a.txt <<'EOF'\nhunter2\nEOF"),
    command("python3 - <<EOF\nprint('hunter2')\nEOF"),
    command("cat > a.txt <<-EOF\r\n\thunter2\r\n\tEOF\r\nls"),
    edit("todo.txt", "hunter2", "hunter2!"),
    { tool: "apply_patch", input: { patch: "*** Begin Patch\n*** Add File: a.txt\n+++ hunter2\n*** End Patch" } },
    { tool: "execute_code", input: { language: "python", code: "print('hunter2')" } },
    { tool: "web_fetch", input: { url: "https://example.com/?api_key=hunter2" } },
    { tool: "files_edit", input: { path: "a", edits: [{ newText: "hunter2" }], apiKey: "hunter2" } },
  ]) {
    it(`keeps the secret or content out of ${JSON.stringify(call.input)}`, () => {
      const { add, text, log } = openLog({ variables: () => ({ MY_TOKEN: "from-env-hunter2" }) });
      add(call);
      assert.equal(log.read().length, 1);
      assert.doesNotMatch(text(), /hunter2/);
    });
  }

  it("is private", function () {
    if (process.platform === "win32") this.skip();
    const { add, files, log } = openLog();
    add(read("a"));
    assert.deepEqual([statSync(log.folder).mode & 0o777, statSync(files()[0]!).mode & 0o777], [0o700, 0o600]);
  });

  it("filters by words, result and tool, and limits to the newest", () => {
    const { add, subjects } = openLog();
    add(read("README.md"), read("vault/memo.txt"), command('echo "Ü" > vault.txt'));
    assert.deepEqual(subjects({ text: "DENY vault" }), ["vault/memo.txt"]);
    assert.deepEqual(subjects({ text: '"ü"' }), ['echo "Ü" > vault.txt']);
    assert.deepEqual(subjects({ text: "spelled" }), []);
    assert.deepEqual(subjects({ result: "allowed" }), ["README.md"]);
    assert.deepEqual(subjects({ tool: "read_file", limit: 1 }), ["vault/memo.txt"]);
  });

  it("drops its oldest file at the cap", () => {
    const { add, files, subjects } = openLog({ limits: { bytes: 2000, files: 3 } });
    add(...reads(50));
    assert.equal(files().length, 3);
    const kept = subjects();
    assert.ok(kept.length > 4 && kept.length < 20);
    assert.deepEqual(
      kept,
      kept.map((_, at) => `${50 - kept.length + at}.txt`),
    );
  });

  for (const strict of [false, true]) {
    it(`loses nothing before or after a torn line${strict ? ", in strict mode" : ""}`, () => {
      const { add, files, subjects, log } = openLog({ strict });
      add(read("a"));
      appendFileSync(files()[0]!, '\nnull\n{"format":1,"time":"20');
      assert.deepEqual(subjects(), ["a"]);
      add(read("b"));
      assert.deepEqual(subjects(), ["a", "b"]);
      assert.equal(log.verify().problem, undefined);
    });
  }

  it("warns once where it cannot be written, and the run goes on", async () => {
    const playing = model.playing(...oneTurnEach([read("README.md"), read("todo.txt")]), DONE);
    const { assent, project } = openWindow(playing);
    new Folder(assent.storeFolder).write({ log: "a file in the folder's place" });
    const { statuses, warnings } = await runAgent(playing, { project });
    assert.deepEqual(statuses(), ["done", "done"]);
    assert.equal(warnings.length, 1);
    assert.match(warnings[0]!, /decision log cannot be written/);
  });

  it("loses no record and no grant to a second process", async function () {
    this.timeout(60_000);
    const project = new Project();
    const writers = ["one", "two"].map((name) =>
      fork(path.join(__dirname, "writer.ts"), [name, project.root, project.home.root], {
        execArgv: ["--import", "tsx"],
      }),
    );
    await Promise.all(writers.map((writer) => once(writer, "message")));
    const exits = writers.map((writer) => (writer.send("go"), once(writer, "exit")));
    for (const [code] of await Promise.all(exits)) assert.equal(code, 0);
    const logIn = (name: string) =>
      new DecisionLog(project.home.path(`.assent/${name}`), { limits: { bytes: 10_000, files: 1000 } });
    assert.equal(
      new Set(
        logIn("plain")
          .read()
          .map(({ id }) => id),
      ).size,
      1000,
    );
    const { problem, chained } = logIn("strict").verify();
    assert.deepEqual([problem, chained], [undefined, 80]);
    assert.equal(project.policy().entries.filter(({ setting }) => setting === "allow").length, 20);
  });

  it("exports whole records, and cells that no spreadsheet takes for a formula", () => {
    const { add, log } = openLog();
    add(...["=1+1", "+1", "-1", "@SUM(1)", " =1", "a;=1", 'a,"b"\n=c'].map(read));
    const entries = log.read();
    const rows = parse<{ subject: string }>(toCsv(entries), { bom: true, columns: true });
    assert.deepEqual(
      rows.map(({ subject }) => subject),
      ["'=1+1", "'+1", "'-1", "'@SUM(1)", "'=1", "a;'=1", `a,"b"\n'=c`],
    );
    const lines = toJsonLines(entries).trimEnd().split("\n");
    assert.deepEqual(JSON.parse(`[${lines.join()}]`), entries);
  });
});

describe("a strict decision log", () => {
  const FAULTS: [string, (lines: string[]) => unknown, RegExp][] = [
    ["a changed record", (lines) => (lines[1] = lines[1]!.replace("allowed", "denied")), /Record 2 was changed/],
    ["a removed record", (lines) => lines.splice(1, 1), /Record 2 is missing/],
    ["a removed first record", (lines) => lines.shift(), /Record 1 is missing/],
    ["reordered records", (lines) => lines.splice(1, 2, lines[2]!, lines[1]!), /Record 2 is missing or out of order/],
    ["a cut-off end", (lines) => lines.pop(), /ends at record 3 of 4/],
    ["half a last record", (lines) => lines.push(lines.pop()!.slice(0, 50)), /ends at record 3 of 4/],
    ["an emptied file", (lines) => lines.splice(0), /ends at record 0 of 4/],
  ];
  for (const [name, spoil, message] of FAULTS) {
    it(`finds ${name}, even after more records`, () => {
      const { add, files, log, text } = openLog({ strict: true });
      add(...reads(4));
      assert.equal(log.verify().problem, undefined);
      const lines = text().split("\n").filter(Boolean);
      spoil(lines);
      writeFileSync(files()[0]!, lines.join("\n"));
      assert.match(log.verify().problem!, message);
      add(read("later"));
      assert.match(log.verify().problem!, /Record \d/);
    });
  }

  it("holds across rotation and plain records, and misses a file that was not rotated out", () => {
    const limits = { bytes: 2000, files: 3 };
    const { add, files, log, project } = openLog({ strict: true, limits });
    const plain = new DecisionLog(project.home.path("store"), { limits });
    for (const call of reads(15)) {
      add(call);
      plain.record(decided(project.checker(), call));
      assert.equal(log.verify().problem, undefined);
    }
    const { chained, unchained } = log.verify();
    assert.ok(chained > 2 && chained < 15 && unchained > 2);
    rmSync(files()[0]!);
    assert.match(log.verify().problem!, /is missing/);
  });

  it("goes on after a process died before noting its record, and misses a deleted head", () => {
    const { add, log } = openLog({ strict: true });
    const head = path.join(log.folder, "head.json");
    add(read("a"));
    const earlier = readFileSync(head);
    add(read("b"));
    writeFileSync(head, earlier);
    add(read("c"));
    assert.deepEqual(log.verify(), { problem: undefined, chained: 3, unchained: 0, head: log.read()[2]!.hash });
    rmSync(head);
    assert.match(log.verify().problem!, /head.json is missing/);
  });

  it("throws each time that it cannot be written", () => {
    const { add, project } = openLog({ strict: true });
    project.home.write({ "store/log": "" });
    for (const call of reads(2)) assert.throws(() => add(call), /decision log cannot be written/);
  });
});
