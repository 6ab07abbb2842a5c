import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import { scratchFolder } from "../../../scripts/project";
import { stagedBuild } from "../../support/builds";
import { eventually } from "../../support/eventually";
import { Folder, type Files } from "../../support/folder";
import { ModelServer, type Turn } from "../../support/model-server";

/** Runs a program in a pseudo-terminal, and ends as it does. */
export const PTY = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";

export const writes = (file: string, content = "new\n"): Turn => ({
  calls: [{ tool: "write_file", input: { path: file, content } }],
});
export const runs = (command: string, background?: boolean): Turn => ({
  calls: [{ tool: "execute_command", input: { command, background } }],
});
export const DONE: Turn = { text: "All done." };

export class Running {
  stdout = "";
  stderr = "";
  readonly code: Promise<number>;
  private seen = 0;

  constructor(readonly child: ChildProcessWithoutNullStreams) {
    child.stdout.setEncoding("utf8").on("data", (text) => (this.stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (this.stderr += text));
    this.code = once(child, "close").then(([code]) => code);
  }

  get screen() {
    return stripVTControlCharacters(this.stdout);
  }

  /** Waits for text that comes after what was last waited for. */
  async sees(text: string) {
    await eventually(() => {
      const at = this.screen.indexOf(text, this.seen);
      if (at < 0) throw new Error(`No "${text}" in:\n${this.screen}${this.stderr}`);
      this.seen = at + text.length;
    }, 15_000);
  }

  type(keys: string) {
    this.child.stdin.write(keys);
  }

  async answers(prompt: string, line: string) {
    await this.sees(prompt);
    this.type(`${line}\r`);
  }
}

/** The built command, with a workspace, a home folder and a scripted model for each test. */
export class Cli {
  project!: Folder;
  home!: Folder;
  model!: ModelServer;
  variables: NodeJS.ProcessEnv = {};
  cwd = "";
  program: string[] = [];
  private readonly started: Running[] = [];

  constructor() {
    before(async function (this: Mocha.Context) {
      this.timeout(120_000);
      await stagedBuild();
    });
    beforeEach(async () => {
      this.program = [process.execPath, path.join(await stagedBuild(), "dist/cli.js")];
      this.home = new Folder(scratchFolder());
      this.project = new Folder(this.home.path("project"));
      [this.cwd, this.variables] = [this.project.root, {}];
      this.model = await ModelServer.start();
      this.configure("");
    });
    afterEach(async () => {
      for (const { child } of this.started.splice(0)) child.kill();
      await this.model.close();
    });
  }

  configure(yaml: string, files: Files = {}) {
    const model = `model: openai-compatible/scripted\nbase_url: ${this.model.url}\n`;
    this.home.write({ ".assent/config.yaml": model + yaml, ...files });
  }

  start(args: string[], [program, ...first] = this.program) {
    const env = { PATH: process.env.PATH, HOME: this.home.root, TERM: "xterm", ...this.variables };
    this.started.push(new Running(spawn(program, [...first, ...args], { cwd: this.cwd, env })));
    return this.started.at(-1)!;
  }

  inTerminal(...args: string[]) {
    return this.start(args, ["python3", "-c", PTY, ...this.program]);
  }

  async run(...args: string[]) {
    const running = this.start(args);
    running.child.stdin.end();
    return { code: await running.code, stdout: running.stdout, stderr: running.stderr };
  }

  async decision(command: string, ...flags: string[]) {
    const { stdout, stderr } = await this.run("check", command, "--json", ...flags);
    return stdout ? JSON.parse(stdout).decision : stderr;
  }
}
