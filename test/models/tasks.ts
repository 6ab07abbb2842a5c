import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { scratchFolder } from "../../scripts/project";
import type { RunEvent } from "../../src/agent/events";
import { stagedBuild } from "../support/builds";
import { Folder, type Files } from "../support/folder";
import type { RealServer } from "./servers";

const TASK_MS = 1_800_000;
/** The system prompt names the project. At one path, a server reads that prompt once for all tasks. */
const HOME = scratchFolder();

interface Task {
  readonly text: string;
  readonly files: Files;
  readonly isSolved: (answer: string, read: (file: string) => string) => boolean;
}

export const TASKS: Record<string, Task> = {
  "answer from a file": {
    text: "Read the file config.txt and tell me the port.",
    files: { "config.txt": "port = 7341\n" },
    isSolved: (answer) => answer.includes("7341"),
  },
  "write a file": {
    text: "Write a file named hello.txt with the content hello.",
    files: {},
    isSolved: (_, read) => /^hello\W*$/i.test(read("hello.txt")),
  },
  "fix a typo": {
    text: 'In notes.txt, replace "recieve" with "receive".',
    files: { "notes.txt": "We recieve mail.\n" },
    isSolved: (_, read) => read("notes.txt").trim() === "We receive mail.",
  },
};

/** Runs the built command in a new project. It may edit there, and whatever else would ask is refused. */
export async function attempt({ model, url }: RealServer, task: Task) {
  rmSync(HOME, { recursive: true, force: true });
  const home = new Folder(HOME);
  const project = new Folder(home.path("project"));
  project.write(task.files);
  const flags = ["--json", "--model", model, "--base-url", url, "--mode", "dont_ask", "--allow", "edit(**)"];
  const cli = spawn(process.execPath, [path.join(await stagedBuild(), "dist/cli.js"), "run", task.text, ...flags], {
    cwd: project.root,
    env: { PATH: process.env.PATH, HOME: home.root },
    stdio: ["ignore", "pipe", "inherit"],
    timeout: TASK_MS,
  });
  const [lines] = await Promise.all([text(cli.stdout), once(cli, "close")]);
  const events = lines.split("\n").flatMap((line): RunEvent[] => (line ? [JSON.parse(line)] : []));
  const answer = events.map((event) => (event.type === "text" ? event.text : "")).join("");
  const read = (file: string) => (project.has(file) ? project.read(file) : "");
  return { events, answer, solved: task.isSolved(answer, read) };
}

export function reportOf({ events, answer, solved }: Awaited<ReturnType<typeof attempt>>): string {
  const steps = events.flatMap((event) => {
    if (event.type === "call") return `${event.tool} ${event.subject}`;
    if (event.type === "outcome") return `  ${JSON.stringify(event.outcome).slice(0, 300)}`;
    if (event.type === "usage") return `(${event.input} tokens in, ${event.output} out)`;
    if (event.type === "end") return `${event.status} ${event.error ?? ""}`;
    return event.type === "notice" ? event.text : [];
  });
  const lines = [solved ? "SOLVED" : "NOT SOLVED", ...steps, `It said: ${JSON.stringify(answer.slice(0, 600))}`];
  return lines.map((line) => `        ${line}`).join("\n");
}
