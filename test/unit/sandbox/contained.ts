import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { utf8Documents, type Documents } from "../../../src/workspace/documents";
import { createChecker, type CheckerOptions } from "../../../src/check/checker";
import type { Permit } from "../../../src/gate/action";
import { outcomeOf } from "../../../src/gate/outcome";
import type { ActionTool } from "../../../src/gate/tool";
import { textOf } from "../../../src/present/outcome";
import { Jobs } from "../../../src/tools/shell/jobs";
import { changesOfDraft } from "../../../src/workspace/draft/stored-drafts";
import { Workspace } from "../../../src/workspace/workspace";
import { removeTree } from "../../../src/base/remove-tree";
import { builtInTools } from "../../../src/tools/built-in";
import { Folder, type Files } from "../../support/folder";

export interface Layout {
  /** These three are absolute, or from the test's own folder. */
  readonly root?: string;
  readonly home?: string;
  readonly store?: string;
  readonly maxWrittenBytes?: number;
  readonly rules?: Partial<CheckerOptions>;
  readonly documents?: Documents;
}

/** A workspace and a home folder, with the command tools contained in them. */
export class Contained extends Folder {
  readonly outside: Folder;
  readonly home: Folder;
  readonly store: string;
  readonly stop = new AbortController();
  readonly workspace;
  readonly checker;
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
    this.checker = createChecker({ ...places, ...layout.rules });
    const options = {
      ...places,
      documents: layout.documents ?? utf8Documents,
      maxWrittenBytes: layout.maxWrittenBytes,
    };
    const workspace = (this.workspace = new Workspace({ ...options, folder: this.store, run: "run" }));
    this.tools = builtInTools({ workspace, store: this.store, ripgrep: "", jobs: new Jobs(), hasSandbox: true });
    const onOutput = (text: string) => this.onOutput(text);
    this.permit = {
      id: "1",
      signal: this.stop.signal,
      onOutput,
      verdict: { effects: [] },
      withAccess: (_: unknown, run: () => unknown) => run(),
    } as unknown as Permit;
  }

  async prepare(name: string, args: Record<string, unknown>) {
    return (this.tools.find((tool) => tool.name === name) as ActionTool).prepare(args);
  }

  /** Runs it inside whatever policy would say. Keeps git-ignored output, and applies nothing. */
  async contain(name: string, args: Record<string, unknown>) {
    const draft = await this.workspace.openDraft(this.checker);
    await draft.update({ paths: (await draft.scan()).changed });
    const result = await (await this.prepare(name, args)).apply({ ...this.permit, place: { draft, isInside: true } });
    const { files } = await changesOfDraft(this.workspace.draftFolder, utf8Documents);
    return {
      text: textOf(outcomeOf(result, undefined).content),
      changed: files.flatMap((file) => (file.isOptional ? [] : path.relative(this.root, file.path))).sort(),
    };
  }

  run(command: string, args: object = {}) {
    return this.contain("execute_command", { command, ...args });
  }

  /** What a command prints, without the notes for the model. */
  async output(command: string) {
    return (await this.run(command)).text.replace(/\n\[Exit code[^]*/, "");
  }

  async runOutside(command: string) {
    const operation = await this.prepare("execute_command", { command });
    return textOf(outcomeOf(await operation.apply(this.permit), undefined).content);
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

  async dispose() {
    await this.workspace.closeDraft(false);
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
      const { status, stdout, stderr } = spawnSync(
        process.execPath,
        [require.resolve("mocha/bin/mocha.js"), file, "--fgrep", this.test!.parent!.title],
        {
          env,
          encoding: "utf8",
        },
      );
      assert.equal(status, 0, stdout + stderr);
      assert.match(stdout, new RegExp(` ${this.test!.parent!.total() - 1} passing`));
    });
  }
}
