import { closeSync, existsSync, openSync, readdirSync, readFileSync, readSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { hasEnded } from "../base/processes";
import { unlessMissing } from "../base/errors";
import { draftFolder } from "../workspace/needs-recovery";

export const FORMAT_VERSION = 1;
const MAX_RUNS = 200;
const MAX_BYTES = 500_000_000;
const HEADER_BYTES = 2000;
/** Ends an owner file while only background jobs are left of the run. */
export const JOBS_ONLY = " jobs";

/** The first line of a saved run. */
export interface RunSummary {
  readonly version: number;
  readonly id: string;
  readonly title: string;
  /** When it started, in milliseconds since 1970. */
  readonly at: number;
}

export function runFile(storeFolder: string, id: string, ending: "jsonl" | "owner"): string {
  return path.join(storeFolder, "runs", `${id}.${ending}`);
}

/** Newest first: ids start with their time. */
function idsIn(storeFolder: string, ending: string): string[] {
  const folder = path.join(storeFolder, "runs");
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(`.${ending}`)) : [];
  return names
    .map((name) => path.basename(name, `.${ending}`))
    .sort()
    .reverse();
}

export function summaryIn(line: string): RunSummary {
  const summary = JSON.parse(line) as RunSummary | null;
  if (typeof summary?.version === "number" && summary.version !== FORMAT_VERSION)
    throw new Error(`it has format ${summary.version}; update Assent`);
  if (summary?.version !== FORMAT_VERSION || typeof summary.title !== "string" || typeof summary.at !== "number")
    throw new Error("its first line is not what Assent wrote");
  return summary;
}

export function earlierRuns(storeFolder: string): RunSummary[] {
  return idsIn(storeFolder, "jsonl").map((id) => {
    let file: number | undefined;
    try {
      file = openSync(runFile(storeFolder, id, "jsonl"), "r");
      const start = Buffer.alloc(HEADER_BYTES);
      readSync(file, start);
      return { ...summaryIn(start.toString().split("\n")[0]!), id };
    } catch {
      // Opening it says what is wrong.
      return { version: 0, id, title: `${id} (damaged)`, at: 0 };
    } finally {
      if (file !== undefined) closeSync(file);
    }
  });
}

/** The runs whose window was reloaded, closed or killed while they went on. Newest first. */
export function abandonedRuns(storeFolder: string): string[] {
  return idsIn(storeFolder, "owner").filter((id) => !isHeld(storeFolder, id));
}

/** So that a run which cannot be opened is not tried again at each start. */
export function forgetAbandoned(storeFolder: string, id: string): void {
  if (!isHeld(storeFolder, id)) rmSync(runFile(storeFolder, id, "owner"), { force: true });
}

/** An owner file holds a process id, which is 0 once that process let go, and a token. */
export function ownerOf(storeFolder: string, id: string): string | undefined {
  return unlessMissing(() => readFileSync(runFile(storeFolder, id, "owner"), "utf8"));
}

/** Whether a turn of the run goes on in a live process. */
export function isOwned(storeFolder: string, id: string): boolean {
  return isHeld(storeFolder, id) && !ownerOf(storeFolder, id)?.endsWith(JOBS_ONLY);
}

/** Whether a turn or a background job does. */
export function isHeld(storeFolder: string, id: string): boolean {
  const pid = Number.parseInt(ownerOf(storeFolder, id) ?? "");
  const claimed = statSync(runFile(storeFolder, id, "owner"), { throwIfNoEntry: false })?.mtimeMs;
  return pid > 0 && claimed !== undefined && !hasEnded(pid, claimed);
}

export function dropOldestRuns(storeFolder: string): void {
  let bytes = 0;
  for (const [index, id] of idsIn(storeFolder, "jsonl").entries()) {
    bytes += statSync(runFile(storeFolder, id, "jsonl"), { throwIfNoEntry: false })?.size ?? 0;
    if (index === 0 || (index < MAX_RUNS && bytes < MAX_BYTES) || isHeld(storeFolder, id)) continue;
    // Its draft can be applied only through it.
    if (existsSync(draftFolder(storeFolder, id))) continue;
    for (const ending of ["jsonl", "owner"] as const) rmSync(runFile(storeFolder, id, ending), { force: true });
  }
}
