// Applies a change to the numbered files in BASE/work, and sends itself SIGNAL at its Nth change to the disk.
// Without a signal it runs to the end, and leaves in BASE-N what a kill at each change would have left.
import fs from "node:fs";
import path from "node:path";
import { utf8Documents as documents } from "../../../src/workspace/documents";
import { Workspace } from "../../../src/workspace/workspace";

const [base, step, signal] = process.argv.slice(2) as [string, string?, string?];
const [root, folder] = [path.join(base, "work"), path.join(base, "store")];
let steps = 0;

/** Killed in the middle of a write, a process leaves half of it. */
function tear(name: string, args: unknown[], below: string) {
  if (!/^(write|append)File/.test(name)) return;
  const [file, data, options] = args as [string, string, object];
  const flag = name.startsWith("append") ? "a" : "w";
  const target = path.join(below, path.relative(base, file));
  fs.writeFileSync(target, data.slice(0, data.length >> 1), { flag, ...options, flush: false });
}

function interrupt(module: object, names: string[]) {
  const functions = module as Record<string, (...args: unknown[]) => unknown>;
  for (const name of names) {
    const original = functions[name]!;
    functions[name] = (...args) => {
      steps++;
      if (!signal) {
        fs.cpSync(base, `${base}-${steps}`, { recursive: true });
        tear(name, args, `${base}-${steps}`);
      } else if (steps === Number(step)) {
        if (signal === "SIGKILL") tear(name, args, base);
        fs.writeSync(1, "interrupted\n");
        process.kill(process.pid, signal);
      }
      return original(...args);
    };
  }
}

async function main() {
  const workspace = new Workspace({ folder, run: "run", roots: [root], home: base, documents });
  const stage = workspace.stage();
  const count = fs.readdirSync(root).length;
  for (let index = 0; index < count; index++) {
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
  await workspace.apply(stage, { edits: new Map(), isHidden: () => false, beforeWriting() {} });
  fs.writeSync(1, `${steps}\n`);
}

void main();
