import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { unlessMissing } from "../../base/errors";
import { statsOf } from "../../base/files";
import type { DraftView } from "../../paths/draft-view";
import { Resolver } from "../../paths/resolver";
import type { Ending } from "../../processes/ending";
import { runCommand } from "../../processes/run-command";
import type { CommandRun } from "../../processes/supervise";
import type { SharedAccess } from "../../sandbox/access";
import type { Sandbox } from "../../sandbox/sandbox";
import { type Area, writeAt } from "./confined";
import type { CopySandbox } from "./copy-sandbox";
import { restoreSettings } from "./git-copy";
import { HAS_HIDDEN_LINKS, layTargets, standIn } from "./hidden-links";
import { variablesForCopy, withPathReplaced } from "./relocate";
import { hostVariables, type RunningDraft, type RunOptions } from "./running-draft";
import type { StoredDraft } from "./stored-draft";
import type { Hiding } from "./survey";

/** A draft that is a plain copy in the store, in the portable sandbox or in none. */
export class CopiedDraft implements RunningDraft {
  hostCommands = 0;
  private isStopped = false;

  private constructor(
    private readonly stored: StoredDraft,
    private readonly options: RunOptions,
    private readonly view: DraftView,
    private readonly around: CopySandbox | undefined,
  ) {}

  static async start(
    stored: StoredDraft,
    options: RunOptions,
    hiding: Hiding,
    view: DraftView & { readonly access: SharedAccess },
  ): Promise<CopiedDraft> {
    for (const name of ["tmp", "hidden"]) mkdirSync(stored.at(name), { recursive: true });
    const around =
      view.backEnd === "none"
        ? undefined
        : await (await import("./copy-sandbox")).CopySandbox.start(stored, options, hiding, view.access);
    const draft = new CopiedDraft(stored, options, view, around);
    draft.layStandIns();
    return draft;
  }

  get areas(): Area[] {
    return this.stored.areas;
  }

  get temporary(): Area {
    return { root: this.stored.at("tmp"), base: this.stored.at("tmp") };
  }

  get sandbox(): Sandbox | undefined {
    return this.around?.sandbox;
  }

  get isRunning(): boolean {
    return this.sandbox?.isRunning ?? !this.isStopped;
  }

  async run(command: CommandRun): Promise<Ending> {
    const { around, stored, view } = this;
    if (!around) return this.runOnHost(command, []);
    // With `contain`, the model knows of no copy.
    const asInWorkspace = (text: string): string =>
      stored.areas.reduce((each, { root, base }) => withPathReplaced(each, base, root), text);
    const output = view.holdsAll ? command.output : { add: (text: string) => command.output.add(asInWorkspace(text)) };
    return around.sandbox.run({ ...command, output, folder: this.folderOf(command), variables: around.variables });
  }

  async runOnHost(command: CommandRun, programs: readonly string[]): Promise<Ending> {
    const { around, stored } = this;
    if (around && !around.isSealed) {
      await around.sandbox.stop("Git's settings in the draft were replaced, so the sandbox was started anew.");
      restoreSettings(stored);
    }
    const variables = variablesForCopy(stored, hostVariables(stored, programs));
    const folder = this.folderOf(command);
    if (!statsOf(folder)?.isDirectory()) throw new Error(`${command.folder} is not a folder.`);
    this.countHostCommands(1);
    return runCommand({ ...command, folder, variables }).finally(() => this.countHostCommands(-1));
  }

  sandboxVariables(): NodeJS.ProcessEnv {
    return this.around?.variables ?? {};
  }

  searching(program: string, folder: string): { words: string[]; startsIn: string } {
    return { words: this.around?.wordsFor(program) ?? [program], startsIn: this.stored.placeOf(folder) };
  }

  layStandIns(): void {
    if (!HAS_HIDDEN_LINKS) return;
    const { stored } = this;
    layTargets(
      stored,
      stored.at("hidden", "stand-ins"),
      standIn((file) => writeFileSync(file, "", { mode: 0 })),
    );
    layTargets(stored, stored.at("hidden", "links"), (link, real) => symlinkSync(real, link));
    this.countHostCommands(0);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await this.sandbox?.stop();
  }

  /** While there is one, the links for hidden files lead to the real ones, which the sandbox still cannot open. */
  private countHostCommands(change: number): void {
    const { stored, around } = this;
    this.hostCommands += change;
    const link = { kind: "link", target: around && this.hostCommands === 0 ? "stand-ins" : "links" } as const;
    // The draft may have been discarded meanwhile.
    if (HAS_HIDDEN_LINKS) unlessMissing(() => writeAt(stored.realFolder, link));
  }

  /** Where the folder that was judged lies. */
  private folderOf({ folder }: CommandRun): string {
    const places = { ...this.options, platform: process.platform };
    return this.stored.placeOf(new Resolver(places, { view: this.view, host: new Resolver(places) }).real(folder));
  }
}
