import { execFile } from "node:child_process";
import { statSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { realPathOf, textOf } from "../base/files";
import { isSecretName, maskSecrets } from "../policy/secret-text";

const PERSONAL_SETTINGS = String.raw`^(user\.(name|email)|core\.(autocrlf|eol)|init\.defaultbranch)$`;

/** A workspace folder's `.git`, and the folders that it points to in a worktree or a submodule. All are real paths. */
export function gitPlacesOf(root: string): string[] {
  const entry = realPathOf(path.join(root, ".git"));
  if (entry === undefined) return [];
  if (statSync(entry).isDirectory()) return entry === path.join(root, ".git") || isRepository(entry) ? [entry] : [];
  if (entry !== path.join(root, ".git")) return [];
  const own = pointedTo(entry, /^gitdir: (.+)/);
  if (own === undefined) return [entry];
  const common = pointedTo(path.join(own, "commondir"), /(.+)/);
  // The workspace wrote these pointers, so they must not open a folder of their choice: git's own point back.
  const isWorktree = common !== undefined && pointedTo(path.join(own, "gitdir"), /(.+)/) === entry;
  if (isWorktree) return isRepository(common) && own.startsWith(`${common}/`) ? [entry, common] : [entry];
  const isSubmodule = isRepository(own) && pointedTo(path.join(own, "config"), /^\s*worktree = (.+)/m) === root;
  return isSubmodule ? [entry, own] : [entry];
}

function isRepository(folder: string): boolean {
  return ["HEAD", "objects", "refs"].every((name) => realPathOf(path.join(folder, name)) !== undefined);
}

function pointedTo(file: string, pattern: RegExp): string | undefined {
  const target = pattern.exec(textOf(file) ?? "")?.[1];
  return target === undefined ? undefined : realPathOf(path.resolve(path.dirname(file), target.trim()));
}

/** A settings file of git or of a package manager, still valid, but without passwords, tokens and headers. */
export function withoutCredentials(settings: string): string {
  const lines = settings.split("\n").filter((line) => {
    const name = /^\s*([\w.-]+)\s*=/.exec(line)?.[1] ?? "";
    return !isSecretName(name) && !/^(extraheader|helper|smtppass)$/i.test(name);
  });
  return maskSecrets(lines.join("\n").replace(/(?<!ssh):\/\/[^\s/]+@/g, "://"), {});
}

/** A `.gitconfig` with the user's name and little else. Other owners show as nobody inside, which git would refuse. */
export async function personalGitSettings(home: string): Promise<string> {
  const args = ["config", "--global", "--includes", "--null", "--get-regexp", PERSONAL_SETTINGS];
  const options = { cwd: "/", env: { ...process.env, HOME: home }, timeout: 5000 };
  // It fails where nothing is set, and where there is no git.
  const { stdout } = await promisify(execFile)("git", args, options).catch(() => ({ stdout: "" }));
  const settings = [...stdout.matchAll(/(\w+)\.(\w+)\n([^\0]*)\0/g)].map(
    ([, section, name, value]) => `[${section}]\n\t${name} = ${JSON.stringify(value)}\n`,
  );
  return `${settings.join("")}[safe]\n\tdirectory = *\n`;
}
