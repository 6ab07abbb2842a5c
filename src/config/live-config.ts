import { EventEmitter, once } from "node:events";
import { existsSync, statSync } from "node:fs";
import { messageOf } from "../base/errors";
import type { Variables } from "../policy/secret-text";
import type { ChoicesFile } from "../store/choices";
import type { ConsentEntry } from "./consent";
import { ConsentAnswers } from "./consent-answers";
import { valueOf, type ConfigEntry } from "./entries";
import { choicesOf, configFiles, ownerOf, variablesFile, type ProjectLocation } from "./files";
import { loadConfiguration } from "./load";
import type { OptionName, ValueOf } from "./options";
import { mcpFiles } from "./mcp-files";
import { ProjectMode } from "./project-mode";
import { checkStrayFiles } from "./stray-files";

const RETRY_MS = 1000;

/** A model's name, with the address that was set for its provider. */
export interface ModelSettings {
  readonly model?: string;
  /** Required, so that no caller sends code to the default address by leaving it out. */
  readonly baseUrl: string | undefined;
}

/** A project's configuration as it stands now, from all the places that set it. */
export class LiveConfig extends EventEmitter<{ change: [] }> {
  readonly mode: ProjectMode;
  readonly consent: ConsentAnswers;
  // As in `Configuration`, from the last time that it loaded.
  readonly entries: readonly ConfigEntry[] = [];
  readonly unreviewed: readonly ConfigEntry[] = [];
  readonly declined: readonly ConfigEntry[] = [];
  readonly accepted: readonly ConfigEntry[] = [];
  readonly otherConsents: readonly ConsentEntry[] = [];
  readonly changedScripts: readonly string[] = [];
  readonly unusedServers: readonly string[] = [];
  readonly variables: Variables = {};
  /** Why the configuration does not load. While it is set, every call is denied. */
  error: string | undefined;
  private loadWarnings: readonly string[] = [];
  private fingerprint = "";
  readonly forbidden: ConfigEntry[] = [];
  private readonly files: readonly string[];
  private readonly choices: readonly ChoicesFile[];

  constructor(readonly location: ProjectLocation) {
    super();
    // Each waiting request listens.
    this.setMaxListeners(0);
    this.mode = new ProjectMode(location, () => this.emit("change"));
    this.mode.on("switch", () => this.emit("change"));
    this.consent = new ConsentAnswers(location, () => this.refresh());
    const owners = new Set([ownerOf(undefined, location), ...location.roots]);
    this.choices = [...owners].map((owner) => choicesOf(owner, location));
    this.files = [
      ...[...configFiles(location), ...mcpFiles(location)].map(({ file }) => file),
      variablesFile(location),
      ...this.choices.map((file) => file.path),
    ];
    this.refresh();
  }

  get warnings(): readonly string[] {
    return this.mode.warning ? [...this.loadWarnings, this.mode.warning] : this.loadWarnings;
  }

  /** An option that has one value. */
  get<Name extends OptionName>(name: Name): ValueOf<Name> | undefined {
    return valueOf(this.entries, name);
  }

  get model(): string | undefined {
    return valueOf(this.entries, "model");
  }

  /**
   * The model of this name, or else the configured one. An address belongs to the provider that it was set with: both in
   * the front end's own layer, `ownSource`, or both outside it.
   */
  modelSettings(model = this.model, ownSource?: string): ModelSettings {
    const isOwn = this.entries.findLast(({ setting }) => setting === "baseUrl")?.source === ownSource;
    const owner = this.entries.findLast(
      ({ setting, source }) => setting === "model" && isOwn === (source === ownSource),
    );
    const fits = !owner?.value || providerOf(owner.value) === providerOf(model);
    return { model, baseUrl: fits ? this.get("baseUrl") : undefined };
  }

  /** Adds a deny rule of Assent's own, until the process ends. */
  forbid(rule: string, source: string): void {
    this.forbidden.push({ setting: "deny", value: rule, parsed: rule, source, origin: "user" });
    this.emit("change");
  }

  /** Resolves once the configuration loads. It keeps trying, as nothing tells of a repair made in another program. */
  async untilLoaded(signal: AbortSignal): Promise<void> {
    const timer = setInterval(() => this.refresh(), RETRY_MS);
    try {
      while (this.error) await once(this, "change", { signal });
    } finally {
      clearInterval(timer);
    }
  }

  refreshOrThrow(): void {
    this.refresh();
    if (this.error) throw new Error(this.error);
  }

  /** Costs a few `stat` calls where nothing changed, so no decision has to rely on a file watcher. */
  refresh(): void {
    const before = this.error;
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
      if (fingerprint === this.fingerprint && !this.error) return;
      const loaded = loadConfiguration(this.location);
      const { warnings, ...fields } = loaded;
      Object.assign(this, fields);
      this.loadWarnings = warnings;
      // In a store that cannot be written they stay as they are, and are read as before.
      for (const file of this.choices) file.claim().catch(() => undefined);
      this.fingerprint = fingerprint;
      this.error = undefined;
      this.consent.onLoad(loaded);
      this.mode.onLoad(loaded);
    } catch (error) {
      this.error = messageOf(error);
      if (this.error === before) return;
    }
    this.emit("change");
  }
}

export function providerOf(model = ""): string {
  return model.split("/")[0]!.toLowerCase();
}
