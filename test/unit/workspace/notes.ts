import { readFileSync } from "node:fs";
import type { JournalOptions } from "../../../src/workspace/journal";
import type { Stage } from "../../../src/workspace/stage";
import { utf8Documents } from "../../../src/workspace/documents";
import { Workspace } from "../../../src/workspace/workspace";
import type { Files } from "../../support/folder";
import { Project } from "../project";

type Call = (stage: Stage) => Promise<void>;

/** A project with a journal. Calls are numbered from 1, across turns. */
export function journaled(files: Files = {}, documents = utf8Documents) {
  const project = new Project(files);
  const folder = project.home.path("store");
  const open = (options: Partial<JournalOptions> = {}) =>
    new Workspace({ folder, run: "run", roots: [project.root], home: project.home.root, documents, ...options });
  const reopen = (options?: Partial<JournalOptions>) => open(options).journal;
  const workspace = open();
  const { journal } = workspace;
  let calls = 0;
  async function propose(...changes: Call[]) {
    const stage = workspace.stage();
    for (const change of changes) await stage.attempt(`${++calls}`, () => change(stage));
    const apply = (edits: Record<string, string | null> = {}, hidden = false) => {
      const byPath = Object.entries(edits).map(([name, edit]) => [project.path(name), edit] as const);
      return workspace.apply(stage, { edits: new Map(byPath), isHidden: () => hidden, beforeWriting() {} });
    };
    return { stage, changes: stage.changes, apply };
  }
  const at = (name: string) => project.path(name);
  const make = {
    write:
      (name: string, text: string): Call =>
      (stage) =>
        stage.write(at(name), text),
    edit:
      (name: string, find: string, replaceWith: string): Call =>
      (stage) =>
        stage.edit(at(name), { find, replaceWith, all: false }),
    delete:
      (name: string): Call =>
      (stage) =>
        stage.delete(at(name)),
    move:
      (from: string, to: string): Call =>
      (stage) =>
        stage.move(at(from), at(to)),
    copy:
      (from: string, to: string): Call =>
      (stage) =>
        stage.copy(at(from), at(to)),
  };
  const turn = async (...changes: Call[]) => (await propose(...changes)).apply();
  return { project, folder, journal, open, reopen, propose, turn, make };
}

/** Writes one file as a call that nobody reviews. */
export async function writeIn(workspace: Workspace, name: string, text: string) {
  const stage = workspace.stage();
  await stage.attempt("1", () => stage.write(workspace.locate(name), text));
  await workspace.apply(stage, { edits: new Map(), isHidden: () => false, beforeWriting() {} });
}

type Proposal = Awaited<ReturnType<ReturnType<typeof journaled>["propose"]>>;

/** A project with one file of interest, notes.txt. */
export function notes(content?: string | Uint8Array, documents = utf8Documents) {
  const { project, journal, propose, make } = journaled(
    content === undefined ? {} : { "notes.txt": content },
    documents,
  );
  const path = project.path("notes.txt");
  return {
    project,
    journal,
    path,
    bytes: () => readFileSync(path),
    text: () => project.read("notes.txt"),
    change: (text: string) => project.write({ "notes.txt": text }),
    write: (text: string) => propose(make.write("notes.txt", text)),
    edit: (find: string, replaceWith: string) => propose(make.edit("notes.txt", find, replaceWith)),
    delete: (name = "notes.txt") => propose(make.delete(name)),
    move: (to: string, from = "notes.txt") => propose(make.move(from, to)),
    copy: (to: string) => propose(make.copy("notes.txt", to)),
  };
}

/** Applies a proposal of one call, with an edit of notes.txt, and returns what the model is told. */
export async function approve(proposing: Proposal | Promise<Proposal>, edit?: string) {
  const [result] = (await (await proposing).apply(edit === undefined ? {} : { "notes.txt": edit })).values();
  return result!.text;
}
