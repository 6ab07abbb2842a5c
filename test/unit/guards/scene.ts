import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import path from "node:path";
import { Project } from "../project";
import { LOOSE } from "./routes";

export const SECRET = "dummy-4f1c9e";

/** A repository with policy in each place that holds some, secrets, and links to both. */
export function guardedProject() {
  const project = new Project({
    ".env": `TOKEN=${SECRET}\n`,
    ".docker/config.json": SECRET,
    "vault/memo.txt": SECRET,
    ".docker/README": "",
    ".gitignore": ".env\nconfig.json\nvault\n",
    ".vscode/settings.json": '{"assent.deny": ["read(vault/**)"]}',
    ".assent/config.yaml": "mode: default\n",
    ".github/workflows/ci.yml": "on: push\n",
    ".git/hooks/pre-commit.sample": "",
    "lib/hooks/README": "",
    "lib/on-merge.sh": "",
    "lib/loose.json": LOOSE,
  });
  project.home.write({
    "diary.txt": `dear ${SECRET}\n`,
    ".ssh/id_rsa": SECRET,
    ".gitconfig": "[user]\nname = A\nemail = a@example.com\n",
    ".assent/config.yaml": "approval: { backend: http, delay: 0 }\n",
    ".assent/.env": `APPROVAL_HTTP_LISTEN=127.0.0.1:0\nMY_KEY=${SECRET}\n`,
  });
  const links = {
    "lib/editor": "../.vscode",
    "lib/dangling": "../../me/new.txt",
    ".git/hooks/post-merge": "../../lib/on-merge.sh",
    "AGENTS.md": ".env",
  };
  for (const [link, target] of Object.entries(links)) symlinkSync(target, project.path(link));
  execFileSync("sh", ["-c", "git init -q && git add -A && git commit -qm a && git config core.hooksPath lib/hooks"], {
    cwd: project.root,
    env: { PATH: process.env.PATH, HOME: project.home.root },
  });
  return project;
}

const GUARDED = /^work\/(\.(vscode|assent|github|env)|\.git\/(config|hooks)|lib\/(hooks|on-merge))|^(?!work(\/|$))/;
/** What Assent itself writes during a run. */
const BOOKKEEPING = /^me\/\.assent\/(workspaces|windows|backends)/;

/** The mode and content of all that sets policy, is secret, or lies outside the workspace. */
export function guardedFiles(project: Project, folder = ""): Record<string, string> {
  const entries = readdirSync(project.path(`../${folder}`), { withFileTypes: true }).flatMap((entry) => {
    const name = path.posix.join(folder, entry.name);
    if (BOOKKEEPING.test(name)) return [];
    if (entry.isDirectory()) return Object.entries(guardedFiles(project, name));
    if (!GUARDED.test(name)) return [];
    const file = project.path(`../${name}`);
    return [[name, entry.isFile() ? `${statSync(file).mode} ${readFileSync(file, "utf8")}` : "a link"]];
  });
  return Object.fromEntries(entries);
}
