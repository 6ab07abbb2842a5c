import { EventEmitter } from "node:events";
import { existsSync, statSync } from "node:fs";
import path from "node:path";
import { messageOf } from "../base/errors";
import { isLooser, parseMode, type Mode } from "../policy/modes";
import { isCheck, scriptsWritten } from "../policy/scripts";
import type { Verdict } from "../policy/verdict";
import type { ChoicesFile } from "../store/choices";
import { consentKey, withAnswers, type ConsentEntry } from "./consent";
import { entriesOf, valueOf, type ConfigEntry } from "./entries";
import { choicesOf, configFiles, ownerOf, parseFile, variablesFile, type ConfigFile, type ProjectLocation } from "./files";
import { loadConfiguration, type Configuration } from "./load";
import { SURFACES, type OptionName, type ValueOf } from "./options";
import { checkStrayFiles } from "./stray-files";
import type { Variables } from "./variables";

const NOTHING: Configuration = {
  entries: [],
  unreviewed: [],
  declined: [],
  accepted: [],
  otherConsents: [],
  warnings: [],
  variables: {},
  changedScripts: [],
  rememberedMode: undefined,
};

/** A workspace's policy as it stands now: the one source of the mode and the rules. */
export class LiveConfig extends EventEmitter<{ change: [] }> {
  /** Another policy of the same workspace, whose mode is this one's too. */
  leader: LiveConfig | undefined;
  private loaded = NOTHING;
  private fault: string | undefined;
  private fingerprint = "";
  private current: Mode | undefined;
  private unsavedMode: string | undefined;
  /** What files ever brought unaccepted. An editor may still hold such a file's old text, and save it. */
  private readonly brought = new Set<string>();
  readonly forbidden: ConfigEntry[] = [];
  private readonly files: readonly string[];
  private readonly choices: readonly ChoicesFile[];

  constructor(readonly location: ProjectLocation) {
    super();
    // Each waiting request listens.
    this.setMaxListeners(0);
    const owners = new Set([ownerOf(undefined, location), ...location.roots]);
    this.choices = [...owners].map((owner) => choicesOf(owner, location));
    this.files = [
      ...configFiles(location).map(({ file }) => file),
      variablesFile(location),
      ...this.choices.map((file) => file.path),
    ];
    this.refresh();
  }

  get mode(): Mode {
    const mode = this.leader?.mode ?? this.current ?? "default";
    return mode === "bypass_permissions" && this.get("backend") === "secure" ? "default" : mode;
  }

  /** Why the configuration does not load. While it is set, every call is denied. */
  get error(): string | undefined {
    return this.fault;
  }

  get warnings(): readonly string[] {
    return this.unsavedMode ? [...this.loaded.warnings, this.unsavedMode] : this.loaded.warnings;
  }

  get entries(): readonly ConfigEntry[] {
    return this.loaded.entries;
  }

  get changedScripts(): readonly string[] {
    return this.loaded.changedScripts;
  }

  get unreviewed(): readonly ConfigEntry[] {
    return this.loaded.unreviewed;
  }

  get declined(): readonly ConfigEntry[] {
    return this.loaded.declined;
  }

  get accepted(): readonly ConfigEntry[] {
    return this.loaded.accepted;
  }

  get otherConsents(): readonly ConsentEntry[] {
    return this.loaded.otherConsents;
  }

  get variables(): Variables {
    return this.loaded.variables;
  }

  /** An option that has one value. */
  get<Name extends OptionName>(name: Name): ValueOf<Name> | undefined {
    return valueOf(this.entries, name);
  }

  get model(): string | undefined {
    return valueOf(this.entries, "model");
  }

  get baseUrl(): string | undefined {
    return valueOf(this.entries, "baseUrl");
  }

  /** Adds a deny rule of Assent's own, until the process ends. */
  forbid(rule: string, source: string): void {
    this.forbidden.push({ setting: "deny", value: rule, parsed: rule, source, origin: "user" });
    this.emit("change");
  }

  setMode(mode: Mode): void {
    if (mode === "bypass_permissions" && this.get("backend") === "secure")
      throw new Error("The secure backend does not allow Bypass mode.");
    if (this.leader) return this.leader.setMode(mode);
    this.current = mode;
    this.emit("change");
    if (mode === "bypass_permissions" || this.location.surface !== "editor") return;
    const remembered = { chosen: mode, over: this.get("defaultMode")! };
    choicesOf(undefined, this.location)
      .update((choices) => (mode === this.current ? { ...choices, mode: remembered } : choices))
      .catch((error: unknown) => {
        this.unsavedMode = `The mode holds until a reload, but could not be saved: ${messageOf(error)}`;
        this.emit("change");
      });
  }

  /** Costs a few `stat` calls where nothing changed, so no decision has to rely on a file watcher. */
  refresh(): void {
    const before = this.fault;
    try {
      checkStrayFiles(this.location);
      const stamps = this.files.map((file) => {
        const stats = existsSync(file) ? statSync(file, { bigint: true }) : undefined;
        return `${stats?.ino} ${stats?.ctimeNs} ${stats?.size}`;
      });
      const fingerprint = JSON.stringify([
        stamps,
        this.choices.map(({ project }) => project),
        this.location.settings.layers(),
        this.location.settings.overrides?.(),
      ]);
      if (fingerprint === this.fingerprint && !this.fault) return;
      const earlier = this.loaded;
      this.loaded = loadConfiguration(this.location);
      // In a store that cannot be written they stay as they are, and are read as before.
      for (const file of this.choices) file.claim().catch(() => undefined);
      for (const entry of [...this.unreviewed, ...this.declined]) this.brought.add(consentKey(entry));
      this.fingerprint = fingerprint;
      this.fault = undefined;
      this.dropWithdrawnMode(earlier);
      this.chooseFirstMode();
    } catch (error) {
      this.fault = messageOf(error);
      if (this.fault === before) return;
    }
    this.emit("change");
  }

  async review(accepted: readonly ConsentEntry[], declined: readonly ConsentEntry[]): Promise<void> {
    const owner = ({ root }: ConsentEntry): string => ownerOf(root, this.location);
    for (const root of new Set([...accepted, ...declined].map(owner))) {
      const keys = (entries: readonly ConsentEntry[]): string[] =>
        entries.filter((entry) => owner(entry) === root).map(consentKey);
      await choicesOf(root, this.location).update((old) => withAnswers(old, keys(accepted), keys(declined)));
    }
    this.refresh();
  }

  readsSettingsFrom(file: string): boolean {
    return this.settingsAt(file) !== undefined;
  }

  /** Accepts what the user's own typing is about to add to a settings file, and forgets the consent to what it removes. */
  async acceptTyped(file: string, text: string): Promise<void> {
    const place = this.settingsAt(file);
    if (place?.origin !== "workspace") return;
    const keysIn = (own?: string): string[] =>
      SURFACES.flatMap((surface) =>
        entriesOf({ ...place, ...parseFile(place, own) }, () => undefined, surface).map(consentKey),
      );
    let before: Set<string>, after: Set<string>;
    try {
      [before, after] = [new Set(keysIn()), new Set(keysIn(text))];
    } catch {
      // With either text broken, typed entries cannot be told from those of a clone. They go to review.
      return;
    }
    const added = [...after].filter((key) => !before.has(key) && !this.brought.has(key));
    const removed = new Set([...before].filter((key) => !after.has(key)));
    if (added.length + removed.size === 0) return;
    await choicesOf(place.root, this.location).update((old) =>
      withAnswers({ ...old, accepted: old.accepted.filter((key) => !removed.has(key)) }, added, []),
    );
  }

  /**
   * Keeps track of script definitions that change unreviewed; approving a check answers for all of them. Returns a
   * promise only where there is something to save.
   */
  noteScripts({ effects }: Verdict, approved: Verdict | undefined): Promise<void> | undefined {
    const known = this.loaded.changedScripts;
    const written = approved ? [] : scriptsWritten(effects).filter((script) => !known.includes(script));
    const answered = approved?.reasons.some(({ effect }) => isCheck(effect)) ? known : [];
    if (written.length + answered.length === 0) return undefined;
    const saving = choicesOf(undefined, this.location).update((choices) => ({
      ...choices,
      changedScripts: [...(choices.changedScripts ?? []).filter((script) => !answered.includes(script)), ...written],
    }));
    return saving.then(() => this.refresh());
  }

  private settingsAt(file: string): ConfigFile | undefined {
    return configFiles(this.location).find((each) => path.relative(each.file, file) === "");
  }

  /** A loose mode ends with the consent to it, and does not pass to another project at this path. */
  private dropWithdrawnMode({ accepted, rememberedMode }: Configuration): void {
    const { current, loaded } = this;
    const holdsMode = (entries: readonly ConsentEntry[]): boolean =>
      entries.some(({ setting, value }) => setting === "defaultMode" && value === current);
    const isWithdrawn = holdsMode(accepted) && !holdsMode([...loaded.entries, ...loaded.otherConsents]);
    const isForgotten = rememberedMode !== undefined && loaded.rememberedMode === undefined;
    const configured = this.get("defaultMode")!;
    if (current && (isWithdrawn || isForgotten) && isLooser(current, configured)) this.current = configured;
  }

  /** Settings choose the mode at the start. From then on only a person changes it. */
  private chooseFirstMode(): void {
    const configured = this.get("defaultMode")!;
    const remembered = this.location.surface === "editor" ? this.loaded.rememberedMode : undefined;
    const chosen = remembered && parseMode(remembered.chosen);
    if (!chosen || chosen === "bypass_permissions") this.current ??= configured;
    else if (remembered.over === configured) this.current ??= chosen;
    else {
      // A new default takes over, but a pull must not undo the user's stricter choice.
      const fromUser = this.entries.findLast(({ setting }) => setting === "defaultMode")?.origin === "user";
      this.current ??= fromUser || !isLooser(configured, chosen) ? configured : chosen;
    }
  }
}
