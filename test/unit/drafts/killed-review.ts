// Applies the waiting draft of the project in BASE, and leaves in BASE-N what a kill at each step would have left.
import { ChildProcess, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { Project } from "../../../src/engine/project";
import { utf8Documents as documents } from "../../../src/workspace/documents";

const base = process.argv[2]!;
let steps = 0;

function interrupt(module: object, names: string[]) {
  const functions = module as Record<string, (...args: unknown[]) => unknown>;
  for (const name of names) {
    const original = functions[name]!;
    functions[name] = function (...args) {
      spawnSync("cp", ["-a", base, `${base}-${++steps}`]);
      return original.apply(this, args);
    };
  }
}

async function ask() {
  interrupt(fs.promises, ["writeFile", "rename", "rm", "mkdir", "truncate", "chmod"]);
  interrupt(fs, ["appendFileSync", "rmSync", "renameSync"]);
  interrupt(ChildProcess.prototype, ["spawn"]);
  return { choice: "once" } as const;
}

async function main() {
  const [roots, home] = [[path.join(base, "work")], path.join(base, "me")];
  const host = {
    roots,
    documents,
    settings: { layers: () => [] },
    approver: { ask },
    ripgrep: "",
    model: () => Promise.reject(new Error("No model.")),
  };
  const project = new Project(host, { home, store: path.join(home, ".assent") });
  const [draft] = await project.drafts();
  await (await project.open(draft!.id)).reviewDraft({ isFinal: true });
  fs.writeSync(1, `${steps}\n`);
  process.exit();
}

void main();
