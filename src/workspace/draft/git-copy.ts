import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, type Stats, statSync } from "node:fs";
import path from "node:path";
import { orUndefined, unlessMissing } from "../../base/errors";
import { foldersAbove, isAtOrBelow, stampOf, statsOf, textOf } from "../../base/files";
import { portablePath } from "../../paths/platform";
import { withoutCredentials } from "../../sandbox/git";
import { type DiskState, hashOf, readState, sameContent } from "../file-state";
import { git } from "../undo/git";
import { type Area, atEntry, inFolder, read, readAt, removeAt, walk, writeAt } from "./confined";
import { type Head, headOf, outermost } from "./repositories";
import { areaOf, type DraftRecord, type GitArea, type StoredDraft } from "./stored-draft";
import type { SurveyedRepository } from "./survey";

/** What git needs of its folder. The rest may be large, or hold keys. */
const NEEDED =
  /^([A-Z_]+|index|sharedindex\..+|config(\.worktree)?|packed-refs|refs|reftable|logs|info|hooks|shallow|commondir|gitdir|modules|worktrees|rebase-(merge|apply)|sequencer)$/;
const SETTINGS_NAMES = ["config", "config.worktree"];
/** A copy lies deeper than the workspace. */
const LONG_PATHS = process.platform === "win32" ? "[core]\n\tlongpaths = true\n" : "";
/** The copies have other inodes than the index says. A sandbox has no signing key, and without one none may be used unasked. */
const IN_A_DRAFT = `
[core]\n\tcheckStat = minimal\n\ttrustctime = false\n\tfsmonitor = false
[commit]\n\tgpgSign = false\n[tag]\n\tgpgSign = false
[gpg]\n\tformat = openpgp\n\tprogram = false
[gc]\n\tauto = 0
${LONG_PATHS}`;
const OF_BRANCHES = /\/(HEAD|packed-refs|refs\/(heads\/.+|stash)|reftable\/.+)$/;
const OF_WORK = /\/(HEAD|index|config|packed-refs|refs\/.+|reftable\/.+)$/;

/** The folders of objects that the draft's repositories read, under the names that they have among its mounts. */
export function objectFolders(stored: StoredDraft): string[] {
  return [...new Set(stored.record.repositories.map(({ common }) => path.join(common, "objects")))].flatMap(
    (objects) => [
      realObjects(stored, objects),
      ...(textOf(path.join(objects, "info/alternates"))?.match(/^\/.+\/objects$/gm) ?? []).filter(existsSync),
    ],
  );
}

/** Overlays cover the real folder with the draft's own. */
function realObjects(stored: StoredDraft, objects: string): string {
  return stored.record.isPlainCopy ? objects : stored.realNameOf(objects);
}

/** Tells which branch a folder of the draft has checked out at this moment. */
export function branchesOf({ record, gitAreas }: StoredDraft): (folder: string) => string | undefined {
  const heads = record.repositories.map(({ top, data }) => {
    const head = orUndefined(() => read(areaOf(gitAreas, data)!, `${data}/HEAD`, 4096));
    return {
      top,
      branch:
        head?.kind === "file" ? /^ref: refs\/heads\/(.+)/.exec(Buffer.from(head.bytes).toString())?.[1] : undefined,
    };
  });
  return (folder) => heads.findLast(({ top }) => isAtOrBelow(folder, top))?.branch;
}

/** Whether the draft has moved a branch or stashed since its git folders were copied. */
export function hasOwnCommits(stored: StoredDraft): boolean {
  return stored.gitAreas.some((area, at) => hasMovedSince(area, stored.record.gitFolders[at]!));
}

function hasMovedSince(area: GitArea, then: DraftRecord["gitFolders"][number]): boolean {
  return then.real !== "" && stampOfRefs(area, OF_BRANCHES) !== then.own;
}

/** What the draft has in git that the person had not, as far as its refs tell without running git. */
export function ownGitWork(stored: StoredDraft): { hasCommits: boolean; hasStash: boolean } {
  const own = stored.gitAreas.flatMap((area, at) => {
    const persons = new Set(stored.record.gitFolders[at]!.tips);
    return [...tipsIn(area)].flatMap(([tip, kind]) => (persons.has(tip) ? [] : kind));
  });
  return { hasCommits: own.includes("branch"), hasStash: own.includes("stash") };
}

export function gitFolderOf({ record }: StoredDraft, common: string): DraftRecord["gitFolders"][number] | undefined {
  return record.gitFolders.find((each) => isAtOrBelow(common, each.path));
}

/**
 * Gives the draft its own copy of each git folder, but for the objects, which it reads in place. A copy is made anew
 * where the real one has changed. The draft's own commits prevent that, unless they are `dropped`.
 */
export async function copyGitFolders(
  stored: StoredDraft,
  repositories: readonly SurveyedRepository[],
  dropped: boolean,
): Promise<void> {
  const earlier = stored.record.gitFolders;
  const paths = new Set([...earlier.map((each) => each.path), ...outermost(repositories.map(({ common }) => common))]);
  const gitFolders = [];
  const areas = [...paths].map((root, index) => stored.gitArea(root, index));
  for (const [index, area] of areas.entries()) {
    const root = area.folder;
    const own = repositories.filter(({ common }) => isAtOrBelow(common, root));
    const real = hashOf(
      stampOfRefs({ root, base: root, folder: root }, OF_WORK) + own.map(({ hidden }) => hidden).join(),
    );
    const then = earlier[index];
    const hasCommits = then && hasMovedSince(area, then);
    if (then && (hasCommits ? !dropped : then.real === real)) gitFolders.push(then);
    else {
      if (then) stored.save({ gitFolders: stored.record.gitFolders.with(index, { ...then, real: "" }) });
      mkdirSync(area.base, { recursive: true });
      inFolder(area, root, (at) => readdirSync(at).forEach((name) => removeAt(`${at}/${name}`)), true);
      if (existsSync(root)) copyFolder(stored, area, root);
      for (const repository of own) await overlookHidden(stored, area, repository);
      const heads: Record<string, Head> = {};
      for (const { top } of own) heads[top] = await headOf(top);
      gitFolders.push({ path: root, real, own: stampOfRefs(area, OF_BRANCHES), tips: [...tipsIn(area).keys()], heads });
    }
  }
  const plain = repositories.map(({ top, data, common, excludes }) => ({ top, data, common, excludes }));
  Object.assign(stored.record, { gitFolders, repositories: plain });
  if (stored.record.isPlainCopy) pointAtCopies(stored);
}

/** In a plain copy, the `.git` file of a linked work tree or a submodule must not lead to the real repository. */
function pointAtCopies(stored: StoredDraft): void {
  for (const [file, entry] of stored.base) {
    if (path.basename(file) !== ".git" || entry.kind === "folder" || entry.kind === "hidden") continue;
    const data = stored.record.repositories.find(({ top }) => top === path.dirname(file))?.data;
    const [area, pointer] = [
      areaOf(stored.areas, file)!,
      textFile(`gitdir: ${data ? portablePath(stored.placeOf(data)) : "none"}\n`),
    ];
    if (sameContent(read(area, file), pointer)) continue;
    const stats = atEntry(area, file, (at) => writeAt(at, pointer));
    if (stats && entry.kind === "file") stored.base.set(file, { ...entry, own: stampOf(stats) });
    stored.saveBase();
  }
}

/** Puts back the settings files of a plain copy's repositories, and returns where they lie. */
export function restoreSettings(stored: StoredDraft): string[] {
  const folders = new Set(stored.record.repositories.flatMap(({ data, common }) => [data, common]));
  const files = [...folders]
    .flatMap((folder) => SETTINGS_NAMES.map((name) => path.join(folder, name)))
    .filter(existsSync);
  for (const file of files) put(areaOf(stored.gitAreas, file)!, file, settingsFor(stored, file));
  return files.map((file) => stored.placeOf(file));
}

function settingsFor({ record }: StoredDraft, file: string): DiskState {
  const settings = withoutCredentials(textOf(file) ?? "");
  // With no work tree named, git takes the folder in which it found `.git`.
  return textFile(
    (record.isPlainCopy ? settings.replace(/^\s*worktree\s*=.*$/gim, "") : withHelper(settings)) + IN_A_DRAFT,
  );
}

/** Some programs write it as an absolute path, which in a plain copy would be the real repository's. */
function commonPointer({ record }: StoredDraft, file: string): DiskState {
  const [folder, target] = [path.dirname(file), textOf(file)?.trim()];
  if (!record.isPlainCopy || target === undefined) return readState(file);
  return textFile(`${portablePath(path.relative(folder, path.resolve(folder, target)))}\n`);
}

function copyFolder(stored: StoredDraft, area: Area, folder: string): void {
  const all = readdirSync(folder).filter((name) => !/\.(lock|sample)$/.test(name));
  const isTop = all.includes("HEAD") && (all.includes("objects") || all.includes("commondir"));
  if (isTop && all.includes("objects")) {
    const alternates = `${portablePath(realObjects(stored, path.join(folder, "objects")))}\n`;
    put(area, path.join(folder, "objects/info/alternates"), textFile(alternates));
    put(area, path.join(folder, "objects/pack"), { kind: "folder" });
  }
  for (const file of all.filter((name) => !isTop || NEEDED.test(name)).map((name) => path.join(folder, name))) {
    // In a plain copy, a link could lead git into the real repository.
    const stats = stored.record.isPlainCopy ? orUndefined(() => statSync(file)) : statsOf(file);
    const name = path.basename(file);
    if (stats?.isDirectory()) {
      put(area, file, { kind: "folder" });
      unlessMissing(() => copyFolder(stored, area, file));
    } else if (isTop && SETTINGS_NAMES.includes(name)) put(area, file, settingsFor(stored, file));
    else if (isTop && name === "commondir") put(area, file, commonPointer(stored, file));
    else if (stats?.isSymbolicLink()) put(area, file, readState(file));
    else if (stats?.isFile()) {
      const large = { kind: "large", source: file, size: stats.size, mode: stats.mode, hash: "" } as const;
      unlessMissing(() => atEntry(area, file, (entry) => writeAt(entry, large, stats)));
    }
  }
}

/** The real repository's remotes are reached through the host. */
function withHelper(settings: string): string {
  return (
    settings +
    [...new Set(settings.match(/^\s*\[remote "[^"\n]+"\]/gm))].map((remote) => `\n${remote}\n\tvcs = assent`).join("")
  );
}

/** Git in the draft must not take a hidden file for deleted, nor add the link that stands for it. */
async function overlookHidden(stored: StoredDraft, area: Area, repository: SurveyedRepository): Promise<void> {
  const { top, data, common, tracked, hidden } = repository;
  if (hidden.length === 0) return;
  const nameIn = (file: string): string => portablePath(path.relative(top, file));
  const exclude = path.join(common, "info/exclude");
  const patterns = hidden.map((file) => `/${nameIn(file).replace(/[^\w/.-]/gu, "\\$&")}`);
  put(area, exclude, textFile([textOf(exclude) ?? "", ...patterns, ""].join("\n")));
  const tops = new Set(hidden);
  const names = [...tracked.keys()].filter((file) => [file, ...foldersAbove(file)].some((each) => tops.has(each)));
  if (names.length === 0) return;
  const index = stored.at("index");
  copyFileSync(path.join(data, "index"), index);
  const input = names.map((file) => `${nameIn(file)}\0`).join("");
  await git(top, ["update-index", "--no-split-index", "--skip-worktree", "-z", "--stdin"], { index, input });
  put(area, path.join(data, "index"), { kind: "file", bytes: readFileSync(index) });
  rmSync(index);
}

/**
 * The settings files of the draft's repositories, over which a command outside the sandbox gets the real ones. Nothing
 * where the draft has changed which files git reads.
 */
export function settingsFiles(stored: StoredDraft): string[] | undefined {
  const folders = new Set(stored.record.repositories.flatMap(({ data, common }) => [data, common]));
  const files = [];
  for (const folder of folders) {
    const area = stored.gitAreas.find(({ root }) => isAtOrBelow(folder, root))!;
    const pointer = path.join(folder, "commondir");
    if (!inFolder(area, folder, () => true) || !sameContent(read(area, pointer), commonPointer(stored, pointer)))
      return undefined;
    for (const file of SETTINGS_NAMES.map((name) => path.join(folder, name))) {
      const own = read(area, file).kind;
      if (own !== (existsSync(file) ? "file" : "absent")) return undefined;
      if (own === "file") files.push(file);
    }
  }
  return files;
}

/** The commits at which the branches and the stash stand. They are the person's, also once the person has dropped them. */
function tipsIn(area: GitArea): Map<string, "branch" | "stash"> {
  const tips = new Map<string, "branch" | "stash">();
  visitRefs(area, OF_BRANCHES, (file, _, entry) => {
    const state = readAt(entry, file);
    const text = state.kind === "file" ? Buffer.from(state.bytes).toString() : "";
    for (const [tip, packed] of text.matchAll(/^[\da-f]{40,64}(?=$| refs\/(heads\/|stash))/gm))
      tips.set(tip, packed === "stash" || file.endsWith("/refs/stash") ? "stash" : "branch");
  });
  return tips;
}

function stampOfRefs(area: GitArea, pattern: RegExp): string {
  const stamps: string[] = [];
  visitRefs(area, pattern, (file, stats) => stamps.push(`${file} ${stampOf(stats)}`));
  return hashOf(stamps.sort().join("\n"));
}

function visitRefs(area: GitArea, pattern: RegExp, take: (file: string, stats: Stats, entry: string) => unknown): void {
  const visit = (native: string, stats: Stats, entry: string): true | undefined => {
    const file = portablePath(native);
    if (stats.isFile() && pattern.test(file)) take(file, stats, entry);
    return /(?<!\/refs\/.*)\/(objects|logs|hooks|lfs)$/.test(file) ? undefined : true;
  };
  orUndefined(() => walk(area, area.folder, { visit }, true));
}

function put(area: Area, file: string, state: DiskState): void {
  atEntry(area, file, (entry) => writeAt(entry, state), true);
}

function textFile(text: string): DiskState {
  return { kind: "file", bytes: Buffer.from(text) };
}
