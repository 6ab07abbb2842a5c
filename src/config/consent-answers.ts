import path from "node:path";
import { consentKey, withAnswers, type ConsentEntry } from "./consent";
import { choicesOf, configFiles, entriesIn, ownerOf, type ConfigFile, type ProjectLocation } from "./files";
import type { Configuration } from "./load";
import { SURFACES } from "./options";
import { orUndefined } from "../base/errors";

/** Saves what the user says to the entries that a project's files bring. */
export class ConsentAnswers {
  /** What files ever brought unaccepted. An editor may still hold such a file's old text, and save it. */
  private readonly brought = new Set<string>();

  constructor(
    private readonly location: ProjectLocation,
    private readonly onSaved: () => void,
  ) {}

  onLoad({ unreviewed, declined }: Configuration): void {
    for (const entry of [...unreviewed, ...declined]) this.brought.add(consentKey(entry));
  }

  async save(accepted: readonly ConsentEntry[], declined: readonly ConsentEntry[] = []): Promise<void> {
    const owner = ({ root }: ConsentEntry): string => ownerOf(root, this.location);
    for (const root of new Set([...accepted, ...declined].map(owner))) {
      const keys = (entries: readonly ConsentEntry[]): string[] =>
        entries.filter((entry) => owner(entry) === root).map(consentKey);
      await choicesOf(root, this.location).update((old) => withAnswers(old, keys(accepted), keys(declined)));
    }
    this.onSaved();
  }

  readsSettingsFrom(file: string): boolean {
    return this.settingsAt(file) !== undefined;
  }

  /** Accepts what the user's own typing is about to add to a settings file, and forgets the consent to what it removes. */
  async acceptTyped(file: string, text: string): Promise<void> {
    const place = this.settingsAt(file);
    if (place?.origin !== "workspace") return;
    const keysIn = (own?: string): Set<string> | undefined =>
      orUndefined(() => new Set(SURFACES.flatMap((surface) => entriesIn(place, own, surface).map(consentKey))));
    const [before, after] = [keysIn(), keysIn(text)];
    // With either text broken, typed entries cannot be told from those of a clone. They go to review.
    if (!before || !after) return;
    const added = [...after].filter((key) => !before.has(key) && !this.brought.has(key));
    const removed = new Set([...before].filter((key) => !after.has(key)));
    if (added.length + removed.size === 0) return;
    await choicesOf(place.root, this.location).update((old) =>
      withAnswers({ ...old, accepted: old.accepted.filter((key) => !removed.has(key)) }, added, []),
    );
  }

  private settingsAt(file: string): ConfigFile | undefined {
    return configFiles(this.location).find((each) => path.relative(each.file, file) === "");
  }
}
