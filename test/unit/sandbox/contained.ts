import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { utf8Documents } from "../../../src/workspace/utf8-documents";
import { createChecker, type CheckerOptions } from "../../../src/check/checker";
import type { ActionTool, Permit } from "../../../src/gate/tool";
import { removeTree } from "../../../src/workspace/overlay/entries";
import { builtInTools, type ToolEnvironment } from "../../../src/tools/built-in";
import { Folder, type Files } from "../../support/folder";

export interface Layout extends Partial<Pick<ToolEnvironment, "home" | "store" | "maxWrittenBytes">> {
  /** Like `home` and `store`, absolute or from the test's own folder. */
  readonly root?: string;
  readonly rules?: Partial<CheckerOptions>;
}

/** A workspace and a home folder, with the command tools rehearsing in them. */
export class Contained extends Folder {
  readonly outside: Folder;
  readonly home: Folder;
  readonly store: string;
  readonly stop = new AbortController();
  private readonly lifetime = new AbortController();
  private readonly tools;
  private readonly permit;
  onOutput: (text: string) => void = () => {};

  constructor(files: Files = {}, layout: Layout = {}) {
    const base = realpathSync(mkdtempSync(path.join(tmpdir(), "assent-contained-")));
    super(path.resolve(base, layout.root ?? "work"));
    this.write(files);
    this.outside = new Folder(base);
    this.home = new Folder(path.resolve(base, layout.home ?? "me"));
    this.store = path.resolve(base, layout.store ?? "me/.assent");
    const places = { roots: [this.root], home: this.home.root, store: this.store };
    const checker = createChecker({ ...places, ...layout.rules });
    const rest = { documents: utf8Documents, ripgrep: "", hasSandbox: true, lifetime: this.lifetime.signal };
    this.tools = builtInTools({ ...places, ...rest, maxWrittenBytes: layout.maxWrittenBytes });
    const onOutput = (text: string) => this.onOutput(text);
    const isHidden = (file: string) => checker.isHidden(file);
    this.permit = { id: "1", signal: this.stop.signal, onOutput, isHidden, hiddenKey: checker } as unknown as Permit;
  }

  async prepare(name: string, args: Record<string, unknown>) {
    return (this.tools.find((tool) => tool.name === name) as ActionTool).prepare(args);
  }

  /** Keeps git-ignored output, and applies nothing. */
  async rehearse(name: string, args: Record<string, unknown>) {
    const rehearsal = await (await this.prepare(name, args)).rehearse!(this.permit, false);
    await rehearsal.end(true);
    return {
      text: rehearsal.text,
      changed: rehearsal.changes.files.map((file) => path.relative(this.root, file.path)).sort(),
    };
  }

  run(command: string, args: object = {}) {
    return this.rehearse("execute_command", { command, ...args });
  }

  /** What a command prints, without the notes for the model. */
  async output(command: string) {
    return (await this.run(command)).text.replace(/\n\[Exit code[^]*/, "");
  }

  async runOutside(command: string) {
    return (await this.prepare("execute_command", { command })).apply(this.permit);
  }

  git(...args: string[]) {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    return execFileSync("git", [...identity, ...args], { cwd: this.root, encoding: "utf8", stdio: "pipe" });
  }

  commit() {
    this.git("init");
    this.git("add", ".");
    this.git("commit", "-m", "Start");
  }

  endConversation() {
    this.lifetime.abort();
  }

  async dispose() {
    this.endConversation();
    await removeTree(this.outside.root);
  }
}

/** Makes workspaces that are removed after each test of the suite. */
export function useContained() {
  const opened: Contained[] = [];
  afterEach(() => Promise.all(opened.splice(0).map((each) => each.dispose())));
  return (files?: Files, layout?: Layout) => opened[opened.push(new Contained(files, layout)) - 1]!;
}

/** Sets variables of this process until the test ends. */
export function useVariables() {
  let saved: NodeJS.ProcessEnv;
  beforeEach(() => void (saved = { ...process.env }));
  afterEach(() => {
    for (const name of Object.keys(process.env)) if (!(name in saved)) delete process.env[name];
    Object.assign(process.env, saved);
  });
  return (variables: NodeJS.ProcessEnv) => void Object.assign(process.env, variables);
}

const ORDINARY_USER = 4242;

/** Where tests run as root, adds one that runs the whole file again as an ordinary user. */
export function alsoAsOrdinaryUser(file: string) {
  if (process.env.ASSENT_TEST_DROPS_ROOT) {
    before(() => {
      process.setgroups!([]);
      process.setgid!(ORDINARY_USER);
      process.setuid!(ORDINARY_USER);
    });
  } else if (process.getuid!() === 0) {
    it("keeps all of these as an ordinary user too", function () {
      this.timeout(180_000);
      const env = { ...process.env, ASSENT_TEST_DROPS_ROOT: "1", HOME: tmpdir() };
      const { status, stdout, stderr } = spawnSync(process.execPath, [require.resolve("mocha/bin/mocha.js"), file], {
        env,
        encoding: "utf8",
      });
      assert.equal(status, 0, stdout + stderr);
      assert.match(stdout, new RegExp(` ${this.test!.parent!.total() - 1} passing`));
    });
  }
}
