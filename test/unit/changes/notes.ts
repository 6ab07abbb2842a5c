import { readFileSync } from "node:fs";
import type { Proposal } from "../../../src/changes/proposal";
import { proposeEdit, proposeWrite } from "../../../src/changes/propose-text";
import { utf8Documents } from "../../../src/changes/utf8-documents";
import { Project } from "../project";

/** A project with one file of interest, notes.txt. */
export function notes(content?: string | Uint8Array, documents = utf8Documents) {
  const project = new Project(content === undefined ? {} : { "notes.txt": content });
  const path = project.path("notes.txt");
  return {
    project,
    path,
    bytes: () => readFileSync(path),
    text: () => project.read("notes.txt"),
    change: (text: string) => project.write({ "notes.txt": text }),
    write: (text: string) => proposeWrite(path, text, documents),
    edit: (find: string, replaceWith: string, all = false) => proposeEdit(path, { find, replaceWith, all }, documents),
  };
}

export async function approve(proposing: Proposal | Promise<Proposal>, draft?: string) {
  const proposal = await proposing;
  return proposal.apply({
    drafts: new Map(draft === undefined ? [] : [[proposal.changes.files[0].path, draft]]),
    isHidden: () => false,
  });
}
