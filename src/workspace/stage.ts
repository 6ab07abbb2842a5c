import { createHash } from "node:crypto";
import { acceptStaged, type Reviewed, type StagedStep } from "./accept-staged";
import { withoutMark } from "./byte-order-marks";
import type { ChangeSet } from "./change-set";
import { blankContent, type Content, contentOf, finalContent, shown, type StagedFile, withText } from "./content";
import { checkNoOtherUnsaved, type Documents } from "./documents";
import { foldersAbove, isBelow } from "../base/files";
import { type Disk, type Reach, realDisk } from "./file-state";
import { restoreEndings, restoreFinalEnding } from "./line-endings";
import { isNotebookPath } from "./notebook";
import type { Accepted, Proposal, Review } from "./proposal";
import { type Replacement, replaceText } from "./replace";
import { exists, takeSnapshot, textOf } from "./snapshot";
import { checkWritable } from "./writes";

/** Puts back what was masked in text from a model, given what the file holds. Throws where it cannot. */
export type Unmask = (text: string, held: string) => string;

interface Opened extends StagedFile {
  readonly content: Content | undefined;
}

/** The edits of one model turn, composed in memory. */
export class Stage implements Proposal {
  /** By real path. */
  private files = new Map<string, StagedFile>();
  private steps: StagedStep[] = [];
  private call = "";

  constructor(
    private readonly documents: Documents,
    private readonly restore: Unmask = (text) => text,
    readonly disk: Disk = realDisk,
  ) {}

  /** Stages one call on top of the earlier ones. If `change` throws, nothing of it stays. One call at a time. */
  async attempt(call: string, change: () => Promise<void>): Promise<void> {
    const [files, steps] = [new Map(this.files), [...this.steps]];
    this.call = call;
    try {
      await change();
    } catch (error) {
      [this.files, this.steps] = [files, steps];
      throw error;
    }
  }

  get changes(): ChangeSet {
    return { files: this.reviewed().map(({ change }) => change) };
  }

  /** A hash of what the staged files were based on, stable across restarts. */
  get base(): string {
    const hash = createHash("sha256");
    for (const file of this.files.values()) {
      for (const { real, state, text, editor } of [file.base, finalContent(file)?.source ?? []].flat()) {
        const held = state.kind === "file" ? state.bytes : state.kind === "link" ? state.target : "";
        hash.update(JSON.stringify([real, state.kind, held.length, editor && text])).update(held);
      }
    }
    return hash.digest("hex");
  }

  accept(review: Review): Accepted {
    return acceptStaged({ files: this.files, steps: this.steps, reviewed: this.reviewed() }, review, this.documents);
  }

  /** A file that exists keeps its byte order mark, its line endings and its final newline. */
  async write(path: string, text: string): Promise<void> {
    const file = await this.open(path, "target");
    if (!file.content) return this.setText(path, file, blankContent(file.base, text), this.restore(text, ""));
    await this.rewrite(path, (old, unmask) => restoreEndings(old, restoreFinalEnding(old, withoutMark(unmask(text)))));
  }

  async create(path: string, text: string): Promise<void> {
    await this.vacancy(path);
    await this.write(path, text);
  }

  edit(path: string, { find, replaceWith, all }: Replacement): Promise<void> {
    return this.rewrite(path, (old, unmask) =>
      replaceText(old, { find: unmask(find), replaceWith: unmask(replaceWith), all }),
    );
  }

  /** `change` must pass each text from a model through `unmask`. */
  async rewrite(path: string, change: (old: string, unmask: (text: string) => string) => string): Promise<void> {
    const file = await this.existing(path, "target");
    const { text, source } = file.content;
    const old = textOf({ path, text, state: source.state });
    const changed = change(old, (given) => this.restore(given, old));
    await this.setText(path, file, file.content, changed);
  }

  /** Deleting a link deletes the link. An editor keeps its unsaved text. */
  async delete(path: string): Promise<void> {
    this.note(`Deleted ${path}.`, this.put(await this.existing(path, "entry"), undefined));
  }

  /** Moving a link moves the link. */
  async move(from: string, to: string): Promise<void> {
    const [source, target] = [await this.existing(from, "entry"), await this.vacancy(to)];
    const moved = source.content.moved ?? source.content.source.real === source.base.real;
    const arrived = this.put(target, { ...placedAt(to, source.content), moved });
    this.note(`Moved ${from} to ${to}.`, this.put(source, undefined), arrived);
  }

  /** Copying a link copies its target. */
  async copy(from: string, to: string): Promise<void> {
    const [source, target] = [await this.existing(from, "target"), await this.vacancy(to)];
    this.note(`Copied ${from} to ${to}.`, this.put(target, { ...placedAt(to, source.content), moved: false }));
  }

  private async setText(path: string, file: Opened, content: Content, text: string): Promise<void> {
    if (file.base.state.kind === "file" && this.disk.isReal(file.base.real)) checkWritable(file.base.real);
    const same = text === file.content?.text && file.base.editor === undefined;
    const done = same ? `${path} already has this content.` : `${file.content ? "Changed" : "Created"} ${path}.`;
    this.note(done, this.put(file, await withText(content, text, this.documents)));
  }

  private put({ base, steps }: StagedFile, content: Content | undefined): string {
    const earlier = steps.filter(({ call }) => call !== this.call);
    this.files.set(base.real, { base, steps: [...earlier, { call: this.call, content }] });
    return base.real;
  }

  private note(done: string, ...files: string[]): void {
    this.steps.push({ call: this.call, files, done });
  }

  private async open(path: string, reach: Reach): Promise<Opened> {
    const { disk } = this;
    const [entry, real] = [disk.realPath(path, "entry"), disk.realPath(path, reach)];
    // Policy judged the path by today's disk, so it may not lead through anything that is staged.
    const passed = [...foldersAbove(path), ...foldersAbove(real), ...(real === entry ? [] : [entry])];
    const staged = this.files.get(real);
    const content = staged && finalContent(staged);
    if (passed.some((name) => this.files.has(name)) || (reach === "target" && content?.source.state.kind === "link")) {
      throw new Error(`${path} leads through a link or file that this turn changes. Try again in the next turn.`);
    }
    if (disk.isReal(real)) checkNoOtherUnsaved(real, this.documents);
    if (staged) return { ...staged, content };
    const base = await takeSnapshot(path, reach, this.documents, disk);
    if (!exists(base) && [...this.files.keys()].some((other) => isBelow(other, real))) {
      throw new Error(`${path} is a folder, not a file.`);
    }
    return { base, steps: [], content: contentOf(base) };
  }

  private async existing(path: string, reach: Reach): Promise<Opened & { content: Content }> {
    const { content, ...file } = await this.open(path, reach);
    if (!content) throw new Error(`${path} does not exist.`);
    return { ...file, content };
  }

  private async vacancy(path: string): Promise<Opened> {
    const file = await this.open(path, "entry");
    if (file.content) throw new Error(`${path} already exists. Choose another name, or delete it first.`);
    return file;
  }

  /** The file that this one is simply moved from: nothing was here, and nothing stays there. */
  private originOf(file: StagedFile): StagedFile | undefined {
    const content = finalContent(file);
    const origin = content?.moved && !exists(file.base) ? this.files.get(content.source.real) : undefined;
    return origin && !finalContent(origin) ? origin : undefined;
  }

  private reviewed(): Reviewed[] {
    const all = [...this.files.values()].map((file) => ({ file, origin: this.originOf(file) }));
    const origins = new Set(all.map(({ origin }) => origin));
    return all.flatMap(({ file, origin }) => {
      const content = finalContent(file);
      const sides = [contentOf((origin ?? file).base), content];
      const [before, after] = sides.map(shown);
      if (origins.has(file) || (before === undefined && after === undefined)) return [];
      const described = sides.some((side) => side && side.text === undefined) && { isDescribed: true };
      const change = { path: file.base.path, before, after, editable: content?.edited !== undefined, ...described };
      return { file, origin, change: origin ? { ...change, movedFrom: origin.base.path } : change };
    });
  }
}

/** Under another name, a notebook is only its JSON. */
function placedAt(path: string, content: Content): Content {
  return isNotebookPath(path) ? content : { ...content, text: content.raw, notebook: undefined };
}
