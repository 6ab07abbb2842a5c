import { chmodSync, mkdirSync, readdirSync, statSync } from "node:fs";
import path from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "../../base/errors";
import { foldersAbove, isAtOrBelow, stampAt, stampOf, statsOf, usualSpelling } from "../../base/files";
import { groupBy } from "../../base/records";
import { removeTree } from "../../base/remove-tree";
import type { DraftView } from "../../paths/draft-view";
import { portablePath } from "../../paths/platform";
import type { BackEnd } from "../../policy/modes";
import { TEMPORARY, temporaryEntry } from "../../policy/places";
import { SharedAccess } from "../../sandbox/access";
import { SandboxUnstarted } from "../../sandbox/unstarted";
import type { AgentView } from "../../sandbox/view";
import { fullStore, isDiskFull } from "../../store/write-failures";
import { backEndFor } from "./back-end";
import { blankDraft } from "./blank-draft";
import { cloneIgnoredFolders } from "./clone";
import { CopiedDraft } from "./copied-draft";
import { copyIn } from "./copy-in";
import { type Area, atEntry, removeAt } from "./confined";
import { branchesOf, copyGitFolders, hasOwnCommits, settingsFiles } from "./git-copy";
import { settingOnFiles } from "./git-risks";
import { MountedDraft } from "./mounted-draft";
import { claim, inUseError, release, remove } from "./owner";
import type { DraftOptions, RunningDraft } from "./running-draft";
import { type Scan, scanSync, unreviewedOutputs } from "./scan";
import { areaOf, StoredDraft } from "./stored-draft";
import { isHalfMade } from "./stored-drafts";
import { type Hiding, survey, type Survey } from "./survey";
import { EarlierLooks } from "./earlier-looks";

/** A window that reloads lets go of its drafts a moment after the next one has started. */
const CLAIM_TRIES = 30;

/** What a draft gives up as it is brought up to date. */
export interface Reverts {
  readonly paths?: Iterable<string>;
  /** Topmost git-ignored paths. */
  readonly outputs?: readonly string[];
  readonly commits?: boolean;
}

/** A private copy of the workspace, which this process owns. Preview, `contain` and Draft mode all work in one. */
export class Draft implements DraftView {
  /** The git-ignored paths that held unreviewed output at the last scan. */
  outputs: readonly string[] = [];
  /** The shared folders that have changed under the running overlay, each with whether the draft's part of it is to go. */
  private readonly stale = new Map<string, boolean>();
  readonly access = new SharedAccess();
  private readonly earlier = new EarlierLooks();
  /** A shared folder has changed in the workspace, which the sandbox may not show until its jobs have ended. */
  lagsBehind = false;
  /** While another vendor's agent works in it. It counts from the sandbox's next start. */
  agent: AgentView | undefined;
  private mountedAt = 0;
  /** The stamps that the shared folders had when it was mounted. */
  private sharedStamps = new Map<string, string>();
  private live: RunningDraft | undefined;
  private hiddenInShared: readonly string[] = [];
  /** The rules for which its files were last sorted. */
  private hidingKey: string | undefined;
  private lastTurn: Promise<unknown> = Promise.resolve();
  private isClosed = false;

  private constructor(
    public stored: StoredDraft,
    private readonly options: DraftOptions,
    private hiding: Hiding,
    readonly backEnd: BackEnd,
  ) {}

  /** Opens the draft in this folder, or makes it. */
  static async open(folder: string, options: DraftOptions, hiding: Hiding): Promise<Draft> {
    for (let tries = 0; !claim(folder); await delay(100)) if (++tries > CLAIM_TRIES) throw inUseError();
    try {
      const stored = StoredDraft.load(folder);
      const fault = stored?.applying && (stored.applying.fault ?? "It was cut off.");
      if (fault)
        throw new Error(
          `this draft's files are applied, but its commits still wait. Mend this, or discard it: ${fault}`,
        );
      const backEnd = await backEndFor(stored, options);
      const draft = new Draft(stored ?? (await blankDraft(folder, options, backEnd)), options, hiding, backEnd);
      if (!stored) await draft.copyAnew();
      return draft;
    } catch (error) {
      if (isHalfMade(folder)) await remove(folder);
      else release(folder);
      throw unstarted(error, options);
    }
  }

  get holdsAll(): boolean {
    return this.stored.record.holdsAll;
  }

  get copies(): DraftView["copies"] {
    const { areas, record } = this.stored;
    return record.isPlainCopy
      ? areas.map(({ root, base }) => ({ root: portablePath(root), base: portablePath(base) }))
      : [];
  }

  /** Only between `start` and the sandbox's end. */
  get mounted(): RunningDraft {
    if (!this.live?.isRunning) throw new SandboxUnstarted("it has ended.");
    return this.live;
  }

  /** The ports on which its programs listen. */
  get servers(): number[] {
    return this.live?.sandbox?.isRunning ? this.live.sandbox.ports.servers : [];
  }

  branches(): (folder: string) => string | undefined {
    return branchesOf(this.stored);
  }

  /** Whether it has changed which files git takes its settings from. */
  redirectsGitSettings(): boolean {
    return settingsFiles(this.stored) === undefined;
  }

  /** The key of a setting of the person's by which git may read settings from the draft's files, or run one. */
  gitSettingOnFiles(): string | undefined {
    return settingOnFiles(this.stored.record, this.options.home);
  }

  hasJobs(): boolean {
    return this.live?.isRunning === true && (this.live.sandbox?.commands ?? 0) + this.live.hostCommands > 0;
  }

  hasTemporary(entry: string): boolean {
    const own = this.stored.at("tmp", path.basename(entry));
    return this.mayOwn(entry) && statsOf(own) !== undefined;
  }

  reach(file: string): string {
    const area = this.areaFor(file);
    return area ? `${area.base}/${path.relative(area.root, file) || "."}` : file;
  }

  /** Where the file tools find this real path, if it is the draft's. `isOwn` tells the run's temporary files. */
  areaFor(real: string, isOwn = (each: string) => this.hasTemporary(temporaryEntry(each)!)): Area | undefined {
    const [file, { base, areas }] = [usualSpelling(real), this.stored];
    const tree = areaOf(this.live?.isRunning ? this.live.areas : areas, file);
    if (!tree) {
      const entry = temporaryEntry(file);
      const isTemporary = entry !== undefined && this.mayOwn(entry) && isOwn(file);
      return isTemporary ? { root: TEMPORARY, base: this.stored.at("tmp") } : undefined;
    }
    const isHidden = (each: string): boolean => base.get(each)?.kind === "hidden" || this.hiddenInShared.includes(each);
    if ([file, ...foldersAbove(file)].some(isHidden)) return undefined;
    // A secret file that is new since the snapshot is the real one too, unless a command made it here.
    const own = areaOf(areas, file)!;
    const isNew = !base.has(file) && this.hiding.isHidden(file, true) && !atEntry(own, file, statsOf);
    if (isNew) return undefined;
    return this.holdsAll || this.outputs.some((top) => isAtOrBelow(file, top)) ? tree : undefined;
  }

  scan(): Promise<Scan> {
    return this.inTurn(() => this.look());
  }

  /** It holds up the event loop for as long as a look at every file takes. */
  scanSync(): Scan {
    return this.noting(this.earlier.scanSync(this.stored, this.mountedAreas));
  }

  /** The same as `scan`, and faster where nothing was written since the last one. */
  rescan(): Promise<Scan> {
    return this.inTurn(() => this.look(true));
  }

  /** The same as `update` for a draft with no changes of its own, and faster where the person only edited files. */
  async catchUp(): Promise<void> {
    const [own, edits] = await Promise.all([this.rescan(), this.earlier.editsSince(this.stored, this.hiding)]);
    if (!edits || this.wasCutOff || own.changed.length > 0 || this.lagsBehind || this.stale.size > 0)
      return void (await this.update({}, own));
    await this.inTurn(async () => {
      const { files, survey: found } = edits;
      await this.mount();
      const options = { areas: this.mounted.areas, changed: new Set<string>(), reverted: new Set<string>() };
      if (files.size > 0) await copyIn(this.stored, files, { ...options, takes: (file) => files.has(file) });
      this.earlier.copied(edits, this.stored);
      await this.takeGit(found, true);
    });
  }

  /** So that this output, as the scan found it, is not offered again. */
  markReviewed({ outputs }: Scan, tops: Iterable<string> = outputs.keys()): void {
    const marks = Object.fromEntries([...tops].map((top) => [top, outputs.get(top)!.at]));
    this.stored.save({ reviewedOutput: { ...this.stored.record.reviewedOutput, ...marks } });
  }

  /** Whether it holds anything that no review has decided. */
  hasChanges(found?: Scan): boolean {
    const { stored, holdsAll } = this;
    // Most often the project's own files tell, and a plain copy's dependencies are many more.
    const mayPass = !found && holdsAll && stored.record.isPlainCopy;
    if (mayPass && scanSync(stored, { passes: () => true }).changed.length > 0) return true;
    const { changed } = found ?? this.scanSync();
    return changed.length + this.outputs.length > 0 || (holdsAll && hasOwnCommits(stored));
  }

  /** Has the next start look for secret files that the workspace has gained. */
  forgetHidden(): void {
    this.hidingKey = undefined;
  }

  /** An overlay goes on showing a folder that an install has replaced, until it is mounted again. */
  async followInstalls(): Promise<void> {
    const isBehind = [...this.sharedStamps].some(([top, stamp]) => stampAt(top) !== stamp);
    this.lagsBehind = isBehind && this.hasJobs();
    if (!isBehind || this.lagsBehind) return;
    this.forgetHidden();
    await this.stop();
    await this.start();
  }

  /** Has its sandbox running, without the files that these rules hide. */
  start(hiding = this.hiding): Promise<void> {
    return this.inTurn(async () => {
      this.hiding = hiding;
      if (this.wasCutOff) await this.finishUpdate();
      if (hiding.hidingKey !== this.hidingKey) {
        const found = await this.survey(true);
        const { base } = this.stored;
        const moved = [...found.found].filter(
          ([file, { kind }]) => (kind === "hidden") !== (base.get(file)?.kind === "hidden"),
        );
        const tops = new Set(moved.map(([file]) => file));
        const takes = (file: string): boolean => [file, ...foldersAbove(file)].some((each) => tops.has(each));
        await this.mount(found);
        if (tops.size > 0) await this.take(found, await this.look(), {}, takes);
        else await this.look();
      }
      await this.mount();
      this.live!.maskNewFiles?.();
    });
  }

  /**
   * Brings in what has changed in the workspace. Returns the files in which that conflicts with the draft's own changes.
   * `scanned` is its scan, if one was just made.
   */
  update(reverts: Reverts = {}, scanned?: Scan): Promise<string[]> {
    return this.inTurn(async () => {
      const [own, { base }] = [scanned ?? (await this.look()), this.stored];
      let found = await this.survey(false);
      const isShared = (file: string): boolean => base.get(file)?.kind === "shared";
      const toShare = [...found.found].filter(([file, { kind }]) => kind === "shared" && !isShared(file));
      // A new overlay costs less than copying a large folder, but would end jobs and drop changes.
      if (toShare.length > 0 && !this.hasChanges(own) && !this.hasJobs()) {
        await this.copyAnew(found);
        await this.mount();
        return [];
      }
      const staysShared = (file: string): boolean => !isShared(file) || found.found.get(file)?.kind === "shared";
      if (toShare.length > 0 || ![...base.keys()].every(staysShared)) found = await this.survey(true);
      const byTop = groupBy(
        [...found.found].filter(([, { top }]) => top !== undefined),
        ([, { top }]) => top,
      );
      // Output of `contain` gives way to the real folder once that has changed.
      const isOutdated = (top: string): boolean => {
        const [then, now] = [base.get(top), found.found.get(top)];
        if (then?.kind === "shared") return !now || then.real !== stampOf(now.stats);
        return (byTop.get(top) ?? []).some(([file, { stats }]) => {
          const entry = base.get(file);
          return !entry || (entry.kind === "file" && entry.real !== stampOf(stats));
        });
      };
      const outputs = [
        ...(reverts.outputs ?? []),
        ...(this.holdsAll ? [] : [...own.outputs.keys()].filter(isOutdated)),
      ];
      const stale = [...base.keys()].filter((top) => isShared(top) && (outputs.includes(top) || isOutdated(top)));
      for (const top of stale) this.stale.set(top, this.stale.get(top) === true || outputs.includes(top));
      // An overlay remembers what its lower layer had, and takes no change to its upper one from outside.
      const isBehind = found.sharedChangedAt >= this.mountedAt;
      const remounts = (this.stale.size > 0 || isBehind) && !this.hasJobs();
      this.lagsBehind = isBehind && !remounts;
      if (remounts) {
        await this.unmount();
        for (const [top, isDropped] of this.stale)
          if (isDropped) atEntry(areaOf(this.stored.areas, top)!, top, removeAt);
        this.stale.clear();
      }
      await this.mount(found);
      const conflicts = await this.take(found, own, { ...reverts, outputs: outputs.filter((top) => !isShared(top)) });
      if (remounts || own.changed.length + outputs.length > 0) await this.look();
      return conflicts;
    });
  }

  /** Ends its processes. Its files stay, and `start` goes on with them. */
  stop(): Promise<void> {
    void this.live?.stop();
    return this.inTurn(() => this.unmount()).catch(() => undefined);
  }

  /** Lets go of it. Unless it `stays`, it is deleted. */
  async close(stays: boolean): Promise<void> {
    if (this.isClosed) return;
    const stopped = this.stop();
    this.isClosed = true;
    if (stays) release(this.stored.folder);
    await (stays ? stopped : remove(this.stored.folder, stopped));
  }

  /** Whether this path, directly in `/tmp`, can be the run's own. A plain copy shares the host's `/tmp`. */
  private mayOwn(entry: string): boolean {
    return this.backEnd === "overlay" && !this.stored.record.hostTemporaries.includes(entry);
  }

  private get mountedAreas(): readonly Area[] {
    return this.live?.isRunning ? this.live.areas : [];
  }

  /** Only in a turn, since an update would change what it compares with. */
  private async look(mayRepeat = false): Promise<Scan> {
    const found = await this.earlier.scan(this.stored, this.mountedAreas, mayRepeat);
    // Its files may have been removed meanwhile, which is no change to offer.
    if (this.isClosed) throw new Error("The draft was closed.");
    return this.noting(found);
  }

  private noting(found: Scan): Scan {
    this.outputs = unreviewedOutputs(found, this.stored);
    return found;
  }

  /** A kill or a full disk has ended an update midway. */
  private get wasCutOff(): boolean {
    const { arriving, gitFolders } = this.stored.record;
    return arriving !== undefined || gitFolders.some(({ real }) => real === "");
  }

  /** What the draft has changed itself is merged only when a person asks again. */
  private async finishUpdate(): Promise<void> {
    const found = await this.survey(true);
    this.forgetHidden();
    await this.mount(found);
    await this.take(found, await this.look(), {}, () => false);
    await this.takeGit(found, false);
  }

  private async take(found: Survey, own: Scan, reverts: Reverts, takes?: (file: string) => boolean): Promise<string[]> {
    const { stored } = this;
    const pathsOf = (tops: Iterable<string>): string[] => [...tops].flatMap((top) => own.outputs.get(top)?.paths ?? []);
    const changed = new Set([...own.changed, ...own.skipped.keys(), ...pathsOf(own.outputs.keys())]);
    const reverted = new Set([...(reverts.paths ?? []), ...pathsOf(reverts.outputs ?? [])]);
    const areas = this.live?.areas ?? stored.areas;
    const conflicts = await copyIn(stored, found.found, { areas, changed, reverted, takes });
    this.live?.layStandIns();
    this.earlier.took(takes ? undefined : found);
    if (takes) return conflicts;
    await this.takeGit(found, reverts.commits === true || !this.holdsAll);
    return conflicts;
  }

  private async takeGit({ repositories }: Survey, dropsCommits: boolean): Promise<void> {
    const { stored } = this;
    const known = stored.record.gitFolders.length;
    await copyGitFolders(stored, repositories, dropsCommits);
    stored.save();
    // A new repository needs a mount of its own.
    if (this.live && stored.record.gitFolders.length > known) await this.unmount().then(() => this.mount());
  }

  private async copyAnew(given?: Survey): Promise<void> {
    await this.unmount();
    const { folder, record } = this.stored;
    const found = given ?? (await this.survey(false));
    // Without the first of these, what is left counts as no draft.
    const stale = readdirSync(folder).filter(
      (name) => !["draft.json", "owner", "applying", "tmp", "agent"].includes(name),
    );
    for (const name of ["draft.json", ...stale]) await removeTree(path.join(folder, name));
    this.stored = new StoredDraft(folder, { ...record, gitFolders: [], repositories: [], reviewedOutput: {} });
    for (const { root, base } of this.stored.areas) {
      mkdirSync(base, { recursive: true });
      chmodSync(base, (statSync(root).mode & 0o777) | 0o700);
    }
    this.hiddenInShared = found.hiddenInShared;
    const own = this.scanSync();
    if (record.isPlainCopy) await cloneIgnoredFolders(this.stored, found);
    await this.take(found, own, {});
  }

  private async survey(keepsSharing: boolean): Promise<Survey> {
    const { stored, hiding } = this;
    const isShared =
      keepsSharing || stored.record.isPlainCopy
        ? (file: string) => stored.base.get(file)?.kind === "shared"
        : undefined;
    this.earlier.beginSurvey();
    const found = await survey(stored.record.trees, this.options.home, hiding, isShared);
    this.hidingKey = hiding.hidingKey;
    return found;
  }

  /** A secret that is new in a shared folder takes a new overlay, and so ends the jobs. */
  private async mount(found?: Survey): Promise<void> {
    if (found?.hiddenInShared.some((file) => !this.hiddenInShared.includes(file)) || !this.live?.isRunning) {
      await this.unmount();
      this.hiddenInShared = found?.hiddenInShared ?? this.hiddenInShared;
      this.mountedAt = Date.now();
      const { stored, hiding, hiddenInShared, access } = this;
      const options = { ...this.options, agent: this.agent };
      const shared = [...stored.base.keys()].filter((file) => stored.base.get(file)!.kind === "shared");
      this.sharedStamps = new Map(shared.map((top) => [top, stampAt(top)]));
      const starting = stored.record.isPlainCopy
        ? CopiedDraft.start(stored, options, hiding, this)
        : MountedDraft.start(stored, options, hiding, hiddenInShared, access);
      this.live = await starting.catch((error: unknown) => {
        throw error instanceof SandboxUnstarted ? error : unstarted(error, options);
      });
    }
  }

  private async unmount(): Promise<void> {
    const { live } = this;
    this.live = undefined;
    await live?.stop();
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.isClosed ? Promise.reject(new Error("The draft was closed.")) : this.lastTurn.then(work);
    this.lastTurn = turn.catch(() => undefined);
    return turn;
  }
}

function unstarted(error: unknown, { store }: DraftOptions): SandboxUnstarted {
  const why = isDiskFull(error) ? fullStore(store) : messageOf(error);
  return new SandboxUnstarted(`${why.replace(/\.$/, "")}.`);
}
