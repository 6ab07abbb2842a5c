import { execFileSync } from "node:child_process";
import { rmSync, utimesSync } from "node:fs";
import { journaled } from "../unit/workspace/notes";
import { recorded } from "../unit/workspace/repository";
import { timed, type Figure, type Measurement } from "./measurement";

async function time(count: number, action: (run: number) => Promise<unknown>, between?: () => Promise<unknown>) {
  const samples: number[] = [];
  for (let run = 0; run < count; run++) {
    samples.push(await timed(() => action(run)));
    await between?.();
  }
  return samples;
}

export const measure: Measurement = async () => {
  const { project, journal, propose, make } = journaled();
  const nameOf = (file: number) => `big/${file % 50}/${file % 2500}/${file}.js`;
  for (let file = 0; file < 50_000; file++) {
    project.write({ [nameOf(file)]: `line ${file % 200}\n`.repeat(file < 200 ? 500 : 1) });
    // Git reads every file that is as new as its index.
    utimesSync(project.path(nameOf(file)), 1e9, 1e9);
  }
  rmSync(project.path(".git"), { recursive: true });
  for (const words of [["init"], ["add", "-A"]]) execFileSync("git", words, { cwd: project.root, stdio: "ignore" });
  for (let file = 200; file < 220; file++) project.write({ [nameOf(file)]: "uncommitted\n", [`new/${file}`]: "new\n" });

  const command = async (name: string, line: string): Promise<Figure> => {
    const { effects } = project.command(line);
    const change = (run: number) => async () => project.write({ "todo.txt": `${name} ${run}\n` });
    const around = (run: number) => recorded(journal, `${run}`, effects, change(run));
    return { name, unit: "ms", samples: await time(15, around, () => journal.undoable()), target: 100 };
  };
  const edits = Array.from({ length: 200 }, (_, file) => make.write(nameOf(file), "other\n".repeat(500)));
  return [
    await command("Undo bookkeeping for a script, in 50,000 files", "./tools/make.sh"),
    await command("The same for a command that names its file", "echo a > todo.txt"),
    { name: "Stage a 200-file change set", unit: "ms", samples: await time(5, () => propose(...edits)), target: 1000 },
  ];
};
