import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { cpSync, existsSync, utimesSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { numberedLines } from "../support/calls";
import { Folder } from "../support/folder";
import { AVAILABLE } from "../unit/back-ends/back-ends";
import { Project } from "../unit/project";
import { median, timed, type Figure, type Measurement } from "./measurement";
import { SteeredRun, WITH_BACK_END } from "./steered";

const RUNS = 3;
/** Those of a usual TypeScript service. */
const DEPENDENCIES = { express: "4.21.2", typescript: "5.7.3", eslint: "9.18.0", jest: "29.7.0", prettier: "3.4.2" };
const NPM_FLAGS = "--prefer-offline --ignore-scripts --no-audit --no-fund";
/** A copy is ready to test once a script in it can load a dependency. */
const TEST = `node -e 'require("express"); console.log("ready")'`;

const shell = async (command: string, cwd: string) =>
  (await promisify(execFile)("bash", ["-c", command], { cwd })).stdout;

/** Installed once, which also fills npm's cache. */
async function installed(): Promise<Folder> {
  const folder = new Folder(path.join(homedir(), ".cache", "assent", "draft-project"));
  if (existsSync(folder.path("package-lock.json"))) return folder;
  folder.write({ "package.json": JSON.stringify({ name: "service", dependencies: DEPENDENCIES }) });
  await shell(`npm install ${NPM_FLAGS}`, folder.root);
  return folder;
}

async function figuresAt(files: number, packages: Folder): Promise<Figure[]> {
  const project = new Project({ ".gitignore": "node_modules/\n" });
  cpSync(packages.root, project.root, { recursive: true, verbatimSymlinks: true });
  for (let at = 0; at < files; at++) {
    const name = `src/part${at >> 9}/d${at >> 4}/f${at}.ts`;
    project.write({ [name]: `// ${at}\n${numberedLines(80)}` });
    // Git reads every file that is as new as its index.
    utimesSync(project.path(name), 1e9, 1e9);
  }
  const commit = "git -c user.name=Bench -c user.email=bench@example.com -c gc.auto=0 commit -qm Start";
  await shell(`git init -q && git add -A && ${commit}`, project.root);
  const ours = new Map(AVAILABLE.map((backEnd) => [backEnd, [] as number[]]));
  const theirs: number[] = [];
  for (let run = 0; run < RUNS; run++) {
    for (const [backEnd, samples] of ours) {
      execFileSync("sync");
      const draft = new SteeredRun(project, { defaultMode: "draft" }, backEnd);
      try {
        samples.push(await timed(async () => assert.match(await draft.run(TEST), /^ready/)));
        assert.equal(await draft.backEnd(), backEnd);
      } finally {
        await draft.dispose();
      }
    }
    execFileSync("sync");
    const copy = project.home.path("worktree");
    const line = `git worktree add -q --detach '${copy}' && cd '${copy}' && npm ci ${NPM_FLAGS} && ${TEST}`;
    theirs.push(await timed(async () => assert.match(await shell(line, project.root), /^ready/m)));
    await shell(`git worktree remove --force '${copy}'`, project.root);
  }
  const size = `${files.toLocaleString("en")} tracked files`;
  return [
    ...[...ours].map(([backEnd, samples]) => ({
      name: `Until a draft is ready to test, ${size}${WITH_BACK_END[backEnd]}`,
      unit: "ms",
      samples,
      target: median(theirs) / 10,
    })),
    { name: `git worktree add and npm ci, ${size}`, unit: "ms", samples: theirs },
  ];
}

export const measure: Measurement = async () => {
  const packages = await installed();
  return [...(await figuresAt(1000, packages)), ...(await figuresAt(20_000, packages))];
};
