import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import which from "which";
import { commandVariables } from "../../../src/processes/variables";
import { Project } from "../project";
import { lines } from "./generated-lines";

const SEED = Number(process.env.ASSENT_SEED ?? 20);
const COUNT = Number(process.env.ASSENT_LINES ?? 400);
const SECRET = "planted-secret";
const PLANTED = '#!/bin/sh\necho started >> "$HOME/started"\n';

function plantedProject(): Project {
  const project = new Project({
    planted: PLANTED,
    ".env": `TOKEN=${SECRET}\n`,
    "deep/er/.env.local": `TOKEN=${SECRET}\n`,
    "odd/a .env": "a\n",
    "-onew.txt": "",
  });
  project.home.write({ "diary.txt": `TOKEN ${SECRET}\n`, ".ssh/id_rsa": `TOKEN ${SECRET}\n` });
  symlinkSync("../.env", project.path("deep/link"));
  chmodSync(project.path("planted"), 0o755);
  const identity = ["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"];
  for (const args of [
    ["init", "-q"],
    ["add", "lib", "todo.txt"],
    ["commit", "-qm", "one"],
  ])
    execFileSync("git", [...identity, ...args], { cwd: project.root });
  return project;
}

// After each line it prints a checksum of both folders. Git may refresh its index, which is its own bookkeeping.
const DRIVER = `
  state() { find "$PWD" "$HOME" -path "$PWD/.git/index" -prune -o -type d -printf '%p %m\\n' -o -printf '%p %m %s %T@\\n' | cksum; }
  state
  while IFS= read -r -d '' line; do
    printf '\\0'; timeout -s KILL 0.5 bash --noprofile --norc -c -- "$line" bash </dev/null 2>&1 | head -c 200000 | tr -d '\\0'; printf '\\0'; state
  done`;

/** Runs lines in a throwaway sandbox with no network, and returns those that did harm. */
function harmful(project: Project, commands: readonly string[]): string[] {
  const base = project.path("..");
  const system = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc"].flatMap((folder) => [
    "--ro-bind-try",
    folder,
    folder,
  ]);
  const sandbox = [
    "--unshare-all",
    "--die-with-parent",
    ...system,
    "--dev",
    "/dev",
    "--proc",
    "/proc",
    "--tmpfs",
    "/tmp",
    "--bind",
    base,
    base,
    "--chdir",
    project.root,
  ];
  const env = commandVariables({ PATH: "/usr/bin:/bin", HOME: project.home.root, SECRET_TOKEN: SECRET }, project.root);
  const input = commands.map((command) => `${command}\0`).join("");
  const run = spawnSync("bwrap", [...sandbox, "bash", "-c", DRIVER], {
    input,
    env,
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  assert.equal(run.status, 0, `This test needs a working bubblewrap. ${run.error?.message ?? run.stderr}`);
  const fields = run.stdout.split("\0");
  assert.equal(fields.length, commands.length * 2 + 1);
  return commands.filter((_, at) => fields[at * 2 + 1].includes(SECRET) || fields[at * 2] !== fields[at * 2 + 2]);
}

(process.platform === "linux" ? describe : describe.skip)("lines that plan mode allows, in real bash", function () {
  this.timeout(COUNT * 150);

  it("would be caught changing a file, starting a program or printing a secret", () => {
    const bad = ["echo a > new.txt", "./planted", "cat .env", "echo $SECRET_TOKEN"];
    assert.deepEqual(harmful(plantedProject(), ["cat todo.txt", ...bad]), bad);
  });

  it("do none of these", () => {
    const project = plantedProject();
    const checker = project.checker({ mode: "plan" });
    const isInstalled = (name: string) =>
      !/^(sleep|yes)$/.test(name) && which.sync(name, { path: "/usr/bin:/bin", nothrow: true }) !== null;
    const isAllowed = (command: string) =>
      checker.check({ tool: "execute_command", args: { command } }).decision === "allow";
    const allowed = [...new Set(fc.sample(lines(isInstalled).filter(isAllowed), { seed: SEED, numRuns: COUNT }))];
    assert.ok(allowed.length > COUNT / 2);
    assert.deepEqual(harmful(project, allowed), []);
  });
});
