import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { utimesSync } from "node:fs";
import * as ownCalls from "../support/calls";
import type { Folder } from "../support/folder";
import type { ModelServer } from "../support/model-server";

type Calls = Pick<typeof ownCalls, "read" | "edit" | "command">;

export const CHECK_RULE = "run(sh check.sh *)";

/** A scripted task in a git repository. Each round reads a file, edits it, searches, and runs a script. */
export class Task {
  constructor(
    private readonly files: number,
    private readonly rounds: number,
  ) {}

  get size(): string {
    return `${this.rounds * 4} calls, ${this.files.toLocaleString("en")} files`;
  }

  layOut(project: Folder): void {
    project.write({ "check.sh": 'echo "checked $1"\n' });
    for (let file = 0; file < this.files; file++) {
      project.write({ [nameOf(file)]: ownCalls.numberedLines(file < this.rounds ? 100 : 5) });
      // Git reads every file that is as new as its index.
      utimesSync(project.path(nameOf(file)), 1e9, 1e9);
    }
    for (const words of [["init"], ["add", "-A"]]) execFileSync("git", words, { cwd: project.root, stdio: "ignore" });
  }

  calls(project: Folder, { read, edit, command }: Calls = ownCalls) {
    return Array.from({ length: this.rounds }, (_, round) => [
      read(project.path(nameOf(round))),
      edit(project.path(nameOf(round)), "compute(50,", "recompute(50,"),
      command(`grep -n recompute ${nameOf(round)} | head -5`),
      command(`sh check.sh ${round}`),
    ]).flat();
  }

  /** Checks that the task was done. Returns the agent's time for each round, as the model takes none. */
  roundTimes(project: Folder, { requests }: ModelServer): number[] {
    assert.match(project.read(nameOf(this.rounds - 1)), /recompute/);
    assert.match(JSON.stringify(requests.at(-1)!.body), new RegExp(`checked ${this.rounds - 1}`));
    return Array.from({ length: this.rounds }, (_, round) => requests[round * 4 + 4]!.at - requests[round * 4]!.at);
  }
}

const nameOf = (file: number) => `src/part${file % 100}/file${file}.ts`;

export const TASKS = [new Task(1000, 4), new Task(10_000, 40)] as const;
