// Applies a change to 50 files in ROOT, and sends itself SIGNAL at its Nth change to the disk.
import fs from "node:fs";
import path from "node:path";
import { Journal } from "../../../src/changes/journal";
import { Stage } from "../../../src/changes/stage";
import { utf8Documents as documents } from "../../../src/changes/utf8-documents";

const [root, folder, step, signal] = process.argv.slice(2) as [string, string, string, string];
let steps = 0;

function interrupt(module: object, names: string[]) {
  const functions = module as Record<string, (...args: unknown[]) => unknown>;
  const writeFileSync = fs.writeFileSync;
  for (const name of names) {
    const original = functions[name]!;
    functions[name] = (...args) => {
      if (++steps === Number(step)) {
        const [file, data, options] = args as [string, string, fs.WriteFileOptions];
        // Stopped in the middle of a write, a process leaves half of it.
        const isTorn = signal === "SIGKILL" && /^(write|append)File/.test(name);
        const flag = name.startsWith("append") ? "a" : "w";
        if (isTorn) writeFileSync(file, data.slice(0, data.length >> 1), { flag, ...(options as object) });
        fs.writeSync(1, "interrupted\n");
        process.kill(process.pid, signal);
      }
      return original(...args);
    };
  }
}

async function main() {
  const stage = new Stage(documents);
  for (let index = 0; index < 50; index++) {
    const [file, other] = [path.join(root, `${index}`), path.join(root, `new/${index % 2}/${index}`)];
    const changes = [
      () => stage.write(file, "changed, and longer than before\n"),
      () => stage.write(file, "less\n"),
      () => stage.write(other, "created\n"),
      () => stage.delete(file),
      () => stage.move(file, other),
    ];
    await stage.attempt(`${index}`, changes[index % 5]!);
  }
  interrupt(fs.promises, ["writeFile", "rename", "rm", "mkdir", "truncate", "chmod"]);
  interrupt(fs, ["appendFileSync", "rmSync"]);
  const journal = new Journal({ folder, run: "run", roots: [root], documents });
  await stage.apply({ drafts: new Map(), isHidden: () => false }, journal);
  fs.writeSync(1, `${steps}\n`);
}

void main();
