import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import which from "which";
import { BACK_ENDS, type BackEnd, bestBackEnd } from "../../../src/policy/modes";

/** What `bwrap` does on a Linux that gets this back end. */
export function bubblewrapFor(backEnd: Exclude<BackEnd, "overlay">) {
  if (backEnd === "none") return '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2; exit 1\n';
  return `#!/bin/sh\n[ "$1" = --version ] && echo bubblewrap 0.9.0 && exit\nexec ${which.sync("bwrap")} "$@"\n`;
}

/** Linux can stand for a system with any of them. Another system has only its own. */
export const AVAILABLE: readonly BackEnd[] = process.platform === "linux" ? BACK_ENDS : [bestBackEnd(process.platform)];

/** Has the suite's tests start with this back end. Returns what changes it for the windows opened afterwards. */
export function useBackEnd(first: BackEnd) {
  let [folder, searched] = ["", ""];
  function switchTo(backEnd: BackEnd) {
    if (process.platform !== "linux") return;
    process.env.PATH = searched;
    if (backEnd === "overlay") return;
    writeFileSync(path.join(folder, "bwrap"), bubblewrapFor(backEnd), { mode: 0o755 });
    process.env.PATH = `${folder}:${searched}`;
  }
  beforeEach(() => {
    [folder, searched] = [mkdtempSync(path.join(tmpdir(), "assent-bin-")), process.env.PATH!];
    chmodSync(folder, 0o755);
    switchTo(first);
  });
  afterEach(() => {
    process.env.PATH = searched;
    rmSync(folder, { recursive: true });
  });
  return switchTo;
}
