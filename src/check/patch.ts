import { parsePatch as parseUnified, type StructuredPatch } from "diff";

export interface HunkLine {
  readonly kind: " " | "-" | "+";
  readonly text: string;
}

export interface Hunk {
  readonly lines: readonly HunkLine[];
  /** Lines that come before it in the file, in this order: the text of its `@@` lines. */
  readonly anchors: readonly string[];
  /** Where a unified diff says that it starts, counted from 0. */
  readonly start?: number;
  readonly atEnd?: boolean;
  /** Set where it adds or removes the file's final line ending. */
  readonly finalEnding?: boolean;
}

/** Paths are as the patch spells them. */
export type FilePatch =
  | { readonly kind: "add"; readonly path: string; readonly text: string }
  | { readonly kind: "delete"; readonly path: string }
  | {
      readonly kind: "update";
      readonly path: string;
      readonly hunks: readonly Hunk[];
      /** The hunks apply to the file under this new name. */
      readonly movedTo?: string;
    };

const SECTION = /^\*\*\* (Add|Update|Delete) File:(.*)$/s;
const MOVE = /^\*\*\* Move to:(.*)$/s;
const END_OF_FILE = "*** End of File";
const NO_FILE = "/dev/null";

/** The one reading of a patch: policy judges the paths that the tool then changes. Throws on what it does not follow. */
export function parsePatch(patch: string): FilePatch[] {
  const text = patch.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  const files = text.trimStart().startsWith("*** ") ? parseSections(text) : parseDiff(text);
  if (files.length === 0) throw new Error("The patch names no file.");
  return files;
}

function parseSections(text: string): FilePatch[] {
  const lines = text.trimStart().split("\n");
  if (lines[0]?.trim() === "*** Begin Patch") {
    while (lines.at(-1)?.trim() === "") lines.pop();
    if (lines.pop()?.trim() !== "*** End Patch") throw new Error("The patch does not end with `*** End Patch`.");
    lines.shift();
  }
  const sections: { action: string; path: string; body: string[] }[] = [];
  for (const line of lines) {
    const [, action, path = ""] = SECTION.exec(line) ?? [];
    if (action) sections.push({ action, path: named(path), body: [] });
    else if (sections.length > 0) sections.at(-1)!.body.push(line);
    else if (line.trim() !== "") throw unexpected(line);
  }
  return sections.map(({ action, path, body }): FilePatch => {
    while (body.at(-1) === "") body.pop();
    const movedTo = action === "Update" ? MOVE.exec(body[0] ?? "")?.[1] : undefined;
    if (movedTo !== undefined) body.shift();
    const stray = body.find((line) => action === "Delete" || /^\*\*\* (Begin|End) Patch|^\*\*\* Move to:/.test(line));
    if (stray !== undefined) throw unexpected(stray);
    if (action === "Delete") return { kind: "delete", path };
    if (action === "Add") return { kind: "add", path, text: addedText(body) };
    return update(path, parseHunks(body), movedTo === undefined ? undefined : named(movedTo));
  });
}

function named(path: string): string {
  if (path.trim() === "") throw new Error("A file of the patch has no name.");
  return path.trim();
}

function unexpected(line: string): Error {
  return new Error(`The patch has a line that does not belong there: ${JSON.stringify(line.slice(0, 100))}.`);
}

function update(path: string, hunks: readonly Hunk[], movedTo: string | undefined): FilePatch {
  if (hunks.length === 0 && movedTo === undefined) throw new Error(`The patch has no change of text for ${path}.`);
  return { kind: "update", path, hunks, movedTo };
}

/** Every line has a `+`, or the text is given as it is. */
function addedText(body: readonly string[]): string {
  const isMarked = body[0]?.startsWith("+");
  const unmarked = isMarked ? body.find((line) => line !== "" && !line.startsWith("+")) : undefined;
  if (unmarked !== undefined) throw unexpected(unmarked);
  return body.map((line) => `${isMarked ? line.slice(1) : line}\n`).join("");
}

function parseHunks(body: readonly string[]): Hunk[] {
  const blocks: { anchors: string[]; lines: string[] }[] = [];
  for (const line of body) {
    const isHeader = line.startsWith("@@");
    if (blocks.length === 0 || (isHeader && blocks.at(-1)!.lines.length > 0)) blocks.push({ anchors: [], lines: [] });
    const anchor = isHeader ? line.replace(/^@@(?: -[\d,]+ \+[\d,]+ @@.*)?/, "").trim() : "";
    if (anchor) blocks.at(-1)!.anchors.push(anchor);
    if (!isHeader) blocks.at(-1)!.lines.push(line);
  }
  return blocks
    .filter(({ lines }) => lines.some(Boolean))
    .map(({ anchors, lines }) => {
      const atEnd = lines.at(-1) === END_OF_FILE;
      if (atEnd) lines.pop();
      const divider = lines.indexOf("===");
      if (divider < 0) return { anchors, atEnd, ...markedLines(lines) };
      if (lines.lastIndexOf("===") !== divider) throw unexpected("===");
      const sides = lines.map((text, index): HunkLine => ({ kind: index < divider ? "-" : "+", text }));
      return { anchors, atEnd, lines: sides.toSpliced(divider, 1) };
    });
}

function markedLines(marked: readonly string[]): Pick<Hunk, "lines" | "finalEnding"> {
  const lines: HunkLine[] = [];
  const unended = new Set<string | undefined>();
  for (const line of marked) {
    const kind = line[0] ?? " ";
    if (kind === " " || kind === "-" || kind === "+") lines.push({ kind, text: line.slice(1) });
    else if (line.startsWith("\\ ")) unended.add(lines.at(-1)?.kind);
    else throw unexpected(line);
  }
  return { lines, finalEnding: unended.has("+") ? false : unended.has("-") || undefined };
}

function parseDiff(text: string): FilePatch[] {
  return parseUnified(text)
    .filter(({ oldFileName, newFileName, hunks }) => (oldFileName ?? newFileName) !== undefined || hunks.length > 0)
    .map(fromUnified);
}

function fromUnified(file: StructuredPatch): FilePatch {
  const { oldFileName = "", newFileName = "" } = file;
  const hasPrefixes = /^(a\/|\/dev\/null$)/.test(oldFileName) && /^(b\/|\/dev\/null$)/.test(newFileName);
  const bare = (name: string): string => named(hasPrefixes ? name.slice(2) : name);
  if (file.isDelete || newFileName === NO_FILE) return { kind: "delete", path: bare(oldFileName) };
  const path = bare(newFileName);
  const isNew = file.isCreate || oldFileName === NO_FILE;
  const setsMode = isNew ? (file.newMode ?? "100644") !== "100644" : file.oldMode !== file.newMode;
  if (file.isBinary || file.isCopy || setsMode) {
    throw new Error(`A patch cannot copy ${path}, set its mode or hold binary data. Use another tool for that.`);
  }
  const hunks = file.hunks.map(({ lines, oldStart }) => ({ ...markedLines(lines), anchors: [], start: oldStart - 1 }));
  if (!isNew) return file.isRename ? update(bare(oldFileName), hunks, path) : update(path, hunks, undefined);
  const added = hunks.flatMap(({ lines }) => lines.map(({ text }) => `${text}\n`)).join("");
  return { kind: "add", path, text: hunks.at(-1)?.finalEnding === false ? added.slice(0, -1) : added };
}
