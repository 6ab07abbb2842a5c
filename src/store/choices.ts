import { statSync } from "node:fs";
import path from "node:path";
import { isRecord } from "../base/records";
import type { RuleList } from "../policy/rule";
import { ProjectIdentity } from "./identity";
import { JsonFile, type Format } from "./json-file";
import { workspaceStore } from "./locations";

/** What this user chose for one workspace folder. */
export interface Choices {
  /** Personal allow rules. */
  readonly grants: readonly string[];
  /** Personal rules of each list, which hold for this folder as its own settings would. */
  readonly rules?: Readonly<Partial<Record<RuleList, readonly string[]>>>;
  /** Entries of workspace files, as `setting: value`, and what the user said to each. */
  readonly accepted: readonly string[];
  readonly declined: readonly string[];
  /** Script definitions that the agent changed, and that nobody has reviewed since. */
  readonly changedScripts?: readonly string[];
  /** The last mode, and the configured default at that time: a new default takes over. */
  readonly mode?: { readonly chosen: string; readonly over: string };
}

interface Stored extends Choices {
  /** The id of the project that they were made for. */
  readonly project?: string;
  /** The choices for projects that stood at this path before, which may be moved back. Newest first. */
  readonly earlier?: readonly Stored[];
}

const MAX_EARLIER = 10;
const EMPTY: Choices = { grants: [], accepted: [], declined: [] };

function fits({ grants, accepted, declined, changedScripts = [], mode, rules = {} }: Record<string, unknown>): boolean {
  return (
    (!mode || typeof (mode as Choices["mode"])!.chosen === "string") &&
    isRecord(rules) &&
    [grants, accepted, declined, changedScripts, ...Object.values(rules)].every(
      (list) => Array.isArray(list) && list.every((item) => typeof item === "string"),
    )
  );
}

const FORMAT: Format<Stored> = {
  version: 1,
  empty: EMPTY,
  fits: ({ earlier = [], ...own }) =>
    Array.isArray(earlier) && [own, ...(earlier as unknown[])].every((each) => isRecord(each) && fits(each)),
};

/** The choices for the project that is at a path now. */
export class ChoicesFile {
  private readonly file: JsonFile<Stored>;

  constructor(
    readonly path: string,
    private readonly owner: string,
  ) {
    this.file = new JsonFile(path, FORMAT);
  }

  /** Changes when another project takes the path. */
  get project(): string {
    return new ProjectIdentity(this.owner).id;
  }

  read(): Choices {
    return this.split(this.file.read()).own;
  }

  update(change: (choices: Choices) => Choices): Promise<void> {
    return this.file.update((stored) => {
      const { own, others } = this.split(stored);
      new ProjectIdentity(this.owner).mark();
      const earlier = others.length > 0 ? others.slice(0, MAX_EARLIER) : undefined;
      return { ...change(own), project: this.project, earlier };
    });
  }

  /** Names the project in choices that were made before it had its id, so that the next one cannot take them. */
  async claim(): Promise<void> {
    const stored = this.file.read();
    const { own } = this.split(stored);
    if (own !== EMPTY && own.project !== this.project) await this.update((choices) => choices);
  }

  private split(stored: Stored): { own: Stored; others: Stored[] } {
    if (stored === EMPTY) return { own: EMPTY, others: [] };
    const { earlier = [], ...newest } = stored;
    const identity = new ProjectIdentity(this.owner);
    const own = identity.is(newest.project, statSync(this.path).mtimeMs)
      ? newest
      : (earlier.find(({ project }) => project === identity.id) ?? EMPTY);
    return { own, others: [newest, ...earlier].filter((each) => each !== own) };
  }
}

export function choicesFile(store: string, root: string): ChoicesFile {
  return new ChoicesFile(path.join(workspaceStore(store, root), "choices.json"), root);
}
