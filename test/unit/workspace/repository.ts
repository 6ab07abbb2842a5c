import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import type { Journal } from "../../../src/workspace/journal";
import type { Limits } from "../../../src/workspace/undo/limits";
import { notePersonsEdit } from "../../../src/workspace/undo/other-writers";
import type { Effect } from "../../../src/policy/effects";
import type { Files } from "../../support/folder";
import { journaled } from "./notes";

/** Records an action as the gate does. */
export async function recorded<T>(
  journal: Journal,
  call: string,
  effects: readonly Effect[],
  action: () => Promise<T>,
) {
  return (await journal.prepare(effects)).around(call, action);
}

/** A repository with all committed. `run` judges a line as the gate does; `hidden` runs one that cannot be seen through. */
export function repository(files: Files = {}, limits: Partial<Limits> = {}) {
  const { project, folder, open, reopen, turn, make } = journaled({ ".gitignore": ".env\nout/\n*.sql\n", ...files });
  const journal = reopen({ limits });
  project.home.write({ ".gitconfig": "[user]\nname=n\nemail=n@example.com\n[protocol]\nallow=always\n" });
  const env = { PATH: process.env.PATH, HOME: project.home.root };
  const shell = (line: string) =>
    execFileSync("bash", ["-ec", line], { cwd: project.root, env, encoding: "utf8", stdio: "pipe" });
  rmSync(project.path(".git"), { recursive: true });
  shell("git init -qb main; git add -A; git commit -qm first");
  const run = (line: string, call = "c") =>
    recorded(journal, call, project.command(line).effects, async () => shell(line));
  const { effects } = project.command("./tools/make.sh");
  const hidden = (line: string, call = "c") => recorded(journal, call, effects, async () => shell(line));
  /** What undo says beforehand that it cannot cover. */
  const uncovered = async (line = "./tools/make.sh") => {
    const recording = await journal.prepare(project.command(line).effects);
    recording.cancel();
    return recording.uncovered;
  };
  /** The person saves a file in the editor. */
  const save = (name: string, text: string) => {
    notePersonsEdit(folder, [project.path(name)], "before");
    project.write({ [name]: text });
    notePersonsEdit(folder, [project.path(name)], "after");
  };
  const addSubmodule = () =>
    shell(`git init -q ~/other; (cd ~/other; echo a > a; echo b > b; git add -A; git commit -qm first)
      git submodule -q add ~/other sub; git commit -qm second`);
  return {
    project,
    folder,
    journal,
    open,
    reopen,
    shell,
    run,
    hidden,
    uncovered,
    save,
    addSubmodule,
    turn,
    make,
    effects,
  };
}
