import assert from "node:assert/strict";
import { chmodSync, lstatSync, statSync, symlinkSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { scratchFolder } from "../../../scripts/project";
import { HOSTS, type HookHost } from "../../../src/bridges/hooks/hosts";
import {
  applyChange,
  planInstall,
  planUninstall,
  settingsFile,
  type Machine,
} from "../../../src/bridges/hooks/install";
import { Folder } from "../../support/folder";

const THEIRS = { matcher: "Bash", hooks: [{ type: "command", command: "./audit.sh" }] };
const HOOKS = { PreToolUse: [THEIRS], BeforeTool: [THEIRS], preToolUse: [{ bash: "./audit.sh" }], Stop: [] };
const FULL = { version: 1, model: "é", env: { A: "1" }, hooks: HOOKS };

describe("a host's settings", () => {
  let home: Folder;
  let machine: Machine;
  beforeEach(() => {
    home = new Folder(scratchFolder());
    machine = { home: home.root, store: home.path(".assent"), platform: "linux", environment: {}, bash: "/bin/bash" };
  });

  const nameOf = (host: HookHost) => path.relative(home.root, settingsFile({ host }, machine));
  const given = (host: HookHost, text: string | Buffer) => home.write({ [nameOf(host)]: text });
  const apply = async (plan: typeof planInstall, host: HookHost) => {
    await applyChange(plan({ host }, machine), machine);
    return home.read(nameOf(host));
  };
  const keepsAll = (before: string, after: string) =>
    [...after].reduce((at, c) => at + Number(before[at] === c), 0) === before.length;

  it("get a hook for every tool that waits a day, and for Claude Code blocks on failure and sets bash", async () => {
    const claude = JSON.parse(await apply(planInstall, "claude"));
    assert.deepEqual(claude.env, { CLAUDE_CODE_SHELL: "/bin/bash" });
    assert.equal(claude.hooks.PreToolUse[0].matcher, "*");
    const { command, ...rest } = claude.hooks.PreToolUse[0].hooks[0];
    assert.deepEqual(rest, { type: "command", timeout: 86_400, onFailure: "block" });
    assert.match(command, /\.assent\/bin\/assent hook claude --timeout 86400/);
    assert.equal(JSON.parse(await apply(planInstall, "gemini")).hooks.BeforeTool[0].hooks[0].timeout, 86_400_000);
  });

  it("are refused where Codex or Copilot CLI would skip them", () => {
    given("codex", "\uFEFF{}");
    assert.throws(() => planInstall({ host: "codex" }, machine), /byte order mark/);
    given("copilot", "{ /* mine */ }");
    assert.throws(() => planInstall({ host: "copilot" }, machine), /a comment/);
  });

  const pretty = JSON.stringify(FULL, null, 2);
  for (const [form, text, hosts] of [
    ["indented", `${pretty}\n`],
    ["on one line", JSON.stringify(FULL)],
    ["with tabs and CRLF", JSON.stringify(FULL, null, "\t").replaceAll("\n", "\r\n")],
    ["with mixed line ends", pretty.replace("\n", "\r\n")],
    ["with CR alone", pretty.replaceAll("\n", "\r")],
    ["with a byte order mark", `\uFEFF${pretty}`, ["claude", "gemini"]],
    ["with no hooks", '{\n    "version": 1, "a" :  [1,2,\n 3]\n\n}'],
    ["with comments", '// top\n{ // open\n  "a": 1 // one\n  /* last */\n}\n', ["gemini"]],
  ] as [string, string, HookHost[]?][]) {
    it(`${form} are only added to, once, and come back byte for byte`, async () => {
      for (const host of hosts ?? HOSTS) {
        given(host, text);
        const installed = await apply(planInstall, host);
        assert.ok(keepsAll(text, installed), installed);
        assert.match(installed, new RegExp(`hook ${host}`));
        if (form.includes("CRLF")) assert.doesNotMatch(installed, /[^\r]\n/);
        assert.equal(await apply(planInstall, host), installed);
        assert.equal(await apply(planUninstall, host), text);
      }
    });
  }

  it("keep their meaning in any layout", () => {
    const gap = fc.constantFrom("", " ", "\n", "\r\n\t", " // c\n", "/* } */");
    const tokens = fc
      .constantFrom<object>({}, { hooks: {} }, { hooks: { BeforeTool: [] } }, { a: 1 }, FULL)
      .map((value) => JSON.stringify(value).match(/"[^"]*"|./g)!);
    const layout = fc.property(tokens, fc.infiniteStream(gap), (each, gaps) => {
      const text = each.map((token) => token + gaps.next().value).join("");
      given("gemini", text);
      const { after } = planInstall({ host: "gemini" }, machine);
      const groups = parse(text).hooks?.BeforeTool ?? [];
      assert.ok(keepsAll(text, after));
      assert.equal(parse(after).hooks.BeforeTool[groups.length].hooks[0].name, "assent");
      given("gemini", after);
      assert.equal(planInstall({ host: "gemini" }, machine).after, after);
      const undone = planUninstall({ host: "gemini" }, machine).after;
      assert.deepEqual(parse(undone).hooks?.BeforeTool ?? [], groups);
      assert.deepEqual(undone.match(/\/ c|\* }/g), text.match(/\/ c|\* }/g));
    });
    fc.assert(layout, { seed: 8, numRuns: 200 });
  });

  it("lose a hook of Assent's that was written by hand, but not its neighbour", async () => {
    const hooks = [{ type: "command", command: "assent hook claude" }, ...THEIRS.hooks];
    given("claude", JSON.stringify({ hooks: { PreToolUse: [{ ...THEIRS, hooks }] } }));
    const [theirs, own, ...more] = JSON.parse(await apply(planInstall, "claude")).hooks.PreToolUse;
    assert.deepEqual([theirs, own.matcher, more], [THEIRS, "*", []]);
  });

  it("keep a shell that the user chose", async () => {
    for (const [shell, notes] of [
      ["/bin/zsh", 1],
      ["/bin/bash", 0],
    ] as const) {
      const text = JSON.stringify({ env: { CLAUDE_CODE_SHELL: shell } });
      given("claude", text);
      assert.equal(planInstall({ host: "claude" }, machine).notes.length, notes);
      assert.equal(JSON.parse(await apply(planInstall, "claude")).env.CLAUDE_CODE_SHELL, shell);
      assert.equal(await apply(planUninstall, "claude"), text);
    }
  });

  it("are refused with the cause where the host would not read them", () => {
    for (const [host, text, cause] of [
      ["claude", '{\n// mine\n"a": 1}', /line 2: Claude Code does not read a file with a comment/],
      ["gemini", '{"a": 1,}', /Gemini CLI does not read a file with a trailing comma/],
      ["claude", '{\n"a": }', /settings\.json, line 2: value expected/],
      ["claude", '{"hooks": {}, "hooks": {}}', /hooks is set twice/],
      ["claude", '{"hooks": []}', /must be an object/],
      ["gemini", '{"hooks": {"BeforeTool": {}}}', /BeforeTool must be a list/],
      ["gemini", Buffer.from("\uFEFF{}", "utf16le"), /not UTF-8/],
    ] as const) {
      given(host, text);
      assert.throws(() => planInstall({ host }, machine), cause);
    }
  });

  it("that switch hooks off get a warning", () => {
    given("claude", '{"disableAllHooks": true}');
    given("gemini", '{"hooksConfig": {"disabled": ["assent"]}}');
    for (const host of ["claude", "gemini"] as const)
      assert.match(planInstall({ host }, machine).notes.join(), /switches the hook off/);
  });

  it("are left alone where they changed after the change was shown", async () => {
    const change = planInstall({ host: "claude" }, machine);
    given("claude", pretty);
    await assert.rejects(applyChange(change, machine), /changed after it was shown/);
    assert.equal(home.read(nameOf("claude")), pretty);
  });

  it("stay a link, and as private as they were", async () => {
    symlinkSync(home.path("kept.json"), new Folder(home.path(".claude")).path("settings.json"));
    assert.throws(() => planInstall({ host: "claude" }, machine), /link to a file that does not exist/);
    home.write({ "kept.json": pretty });
    chmodSync(home.path("kept.json"), 0o600);
    await apply(planInstall, "claude");
    assert.ok(lstatSync(home.path(nameOf("claude"))).isSymbolicLink());
    assert.match(home.read("kept.json"), /hook claude/);
    assert.equal(statSync(home.path("kept.json")).mode & 0o777, 0o600);
  });

  it("are found where the host looks", () => {
    const moved = { ...machine, environment: { CLAUDE_CONFIG_DIR: "/c", GEMINI_CLI_HOME: "/g" } };
    assert.equal(settingsFile({ host: "claude" }, moved), "/c/settings.json");
    assert.equal(settingsFile({ host: "gemini" }, moved), "/g/.gemini/settings.json");
    assert.equal(settingsFile({ host: "claude", root: "/p" }, moved), "/p/.claude/settings.local.json");
    assert.equal(settingsFile({ host: "gemini", root: "/p" }, moved), "/p/.gemini/settings.json");
  });
});
