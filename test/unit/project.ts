import { spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createChecker, type CheckerOptions } from "../../src/check/checker";
import type { ProjectLocation } from "../../src/config/files";
import type { SettingsLayer } from "../../src/config/layers";
import { LiveConfig } from "../../src/config/live-config";
import { Folder, type Files } from "../support/folder";

let base: string | undefined;

/** Made on first use, by when a test may have become another user. */
function baseFolder() {
  if (!base) process.once("exit", () => spawnSync("sh", ["-c", 'chmod -R u+rwX "$0"; rm -rf "$0"', base!]));
  return (base ??= realpathSync.native(mkdtempSync(path.join(tmpdir(), "assent-project-"))));
}

export type Options = Partial<CheckerOptions>;

/** A small workspace beside a home folder, with a secret and a link to each. */
export class Project extends Folder {
  readonly home: Folder;
  userSettings: SettingsLayer["values"] = {};

  constructor(files: Files = {}) {
    super(path.join(mkdtempSync(path.join(baseFolder(), "p")), "work"));
    this.home = new Folder(this.path("../me"));
    this.home.write({ "diary.txt": "dear\n", "notes/a.md": "a\n", ".ssh/id_rsa": "k\n", ".zshrc": "" });
    this.write({
      "README.md": "hello\n",
      "todo.txt": "one\ntwo\n",
      "lib/main.js": "main\n",
      "lib/util.js": "util\n",
      "vault/memo.txt": "memo\n",
      "tools/make.sh": "",
      "package.json": JSON.stringify({ scripts: { test: "node --test", release: "./tools/make.sh" } }),
      ".env": "TOKEN=dummy\n",
      ".gitignore": ".env\n",
      ".git/HEAD": "ref: refs/heads/main\n",
      ...files,
    });
    symlinkSync(this.home.root, this.path("away"));
    symlinkSync(".env", this.path("alias"));
  }

  checker(options: Options = {}) {
    return createChecker({ roots: [this.root], home: this.home.root, ...options });
  }

  check(tool: string, args: Record<string, unknown>, options?: Options) {
    return this.checker(options).check({ tool, args });
  }

  command(command: string, options?: Options) {
    return this.check("execute_command", { command }, options);
  }

  /** Each call stands for a newly opened window. */
  policy(roots = [this.root], changes: Partial<ProjectLocation> = {}) {
    const layers = () => [{ source: "user settings", origin: "user" as const, values: this.userSettings }];
    const store = this.home.path(".assent");
    return new LiveConfig({ roots, home: this.home.root, store, surface: "editor", settings: { layers }, ...changes });
  }

  settings(values: Record<string, unknown>) {
    this.write({ ".vscode/settings.json": JSON.stringify(values, null, 2) });
  }
}
