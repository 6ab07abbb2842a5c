// A plain copy lies at another path than the workspace. Installed tools name that path, and would load the real sources.
import { isUtf8 } from "node:buffer";
import path from "node:path";
import { portablePath } from "../../paths/platform";
import type { DiskState } from "../file-state";
import type { StoredDraft } from "./stored-draft";

/** The launchers of virtual environments and of pnpm, and Python's editable installs. */
const NAMES_ITS_PLACE = /[\\/](\.?bin|Scripts)[\\/][^\\/]+$|\.(pth|egg-link)$|[\\/]__editable__[^\\/]*\.py$/;
const MAX_RELOCATED_BYTES = 256 * 1024;

/** Whether a git-ignored file of this name and size is worth reading for the workspace's path. */
export function mayNameItsPlace(file: string, size: number): boolean {
  return size <= MAX_RELOCATED_BYTES && NAMES_ITS_PLACE.test(file);
}

/** A file or link of the workspace, with the copy's path in the place of the workspace's. */
export function intoCopy({ areas, record }: StoredDraft, state: DiskState): DiskState {
  return record.isPlainCopy ? areas.reduce((each, { root, base }) => renamed(each, root, base), state) : state;
}

/** The reverse, for all that leaves the draft: the copy's path will soon lead nowhere. */
export function outOfCopy({ areas, record }: StoredDraft, state: DiskState): DiskState {
  return record.isPlainCopy ? areas.reduce((each, { root, base }) => renamed(each, base, root), state) : state;
}

/** Variables that name a place in the workspace, such as an active virtual environment, name it in the copy. */
export function variablesForCopy(stored: StoredDraft, variables: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  // A secret file is not in the copy, and a program would trust the draft's settings file as it does the real one.
  const moves = (name: string): boolean => /^(PATH|PYTHONPATH|NODE_PATH|VIRTUAL_ENV|CONDA_PREFIX)$/i.test(name);
  const inCopy = (list: string): string =>
    list
      .split(path.delimiter)
      .map((entry) => stored.placeOf(entry))
      .join(path.delimiter);
  const entries = Object.entries(variables).map(([name, value]) => [
    name,
    value && moves(name) ? inCopy(value) : value,
  ]);
  // A folder with no repository must not find one above the store.
  return { ...(Object.fromEntries(entries) as NodeJS.ProcessEnv), GIT_CEILING_DIRECTORIES: stored.folder };
}

export function withPathReplaced(text: string, from: string, to: string): string {
  return spellingsOf(from).reduce((each, spelling, index) => {
    const literal = spelling.replace(/[^\w/]/g, "\\$&");
    return each.replace(
      new RegExp(String.raw`(?<![\w.-])${literal}(?![\w-]|\.\w)`, "g"),
      () => spellingsOf(to)[index]!,
    );
  }, text);
}

/** On Windows, programs also write a path with `/`, and with doubled backslashes in JSON or Python. */
function spellingsOf(file: string): string[] {
  return process.platform === "win32" ? [file, portablePath(file), file.replaceAll("\\", "\\\\")] : [file];
}

function renamed(state: DiskState, from: string, to: string): DiskState {
  if (state.kind === "link") return { ...state, target: withPathReplaced(state.target, from, to) };
  if (state.kind !== "file") return state;
  const bytes = Buffer.from(state.bytes.buffer, state.bytes.byteOffset, state.bytes.length);
  if (!spellingsOf(from).some((each) => bytes.includes(each)) || bytes.includes(0) || !isUtf8(bytes)) return state;
  return { ...state, bytes: Buffer.from(withPathReplaced(bytes.toString(), from, to)) };
}
