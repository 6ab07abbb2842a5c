import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import path from "node:path";
import { promisify } from "node:util";
import { gitLaunch } from "../../paths/git-launch";

const TIMEOUT_MS = 30_000;

export interface Repository {
  readonly top: string;
  /** Git's own folder. */
  readonly data: string;
}

export interface GitOptions {
  /** An index file and a folder of objects, in place of the repository's own. */
  readonly index?: string;
  readonly objects?: string;
  readonly input?: string | Uint8Array;
}

export async function git(
  folder: string,
  words: string[],
  { index, objects, input }: GitOptions = {},
): Promise<string> {
  const [args, { env, ...launch }] = gitLaunch(folder, words, index);
  const options = { ...launch, env: { ...env, GIT_OBJECT_DIRECTORY: objects } };
  const running = promisify(execFile)("git", args, { ...options, timeout: TIMEOUT_MS, maxBuffer: 256 * 1024 * 1024 });
  running.child.stdin?.on("error", () => undefined).end(input);
  return (await running).stdout;
}

export async function repositoryOf(folder: string): Promise<Repository> {
  // One at a time, since a path may hold a line break.
  const ask = async (option: string): Promise<string> => (await git(folder, ["rev-parse", option])).slice(0, -1);
  const [top, data] = await Promise.all([ask("--show-toplevel"), ask("--absolute-git-dir")]);
  return { top: path.resolve(top), data: path.resolve(data) };
}

/** Which of these names, relative to `top`, its ignore rules match, as absolute paths. They need not exist. */
export async function ignoredAmong(top: string, names: readonly string[]): Promise<string[]> {
  // Without `./`, a name that starts with a colon would be read as pathspec magic.
  const input = names.map((name) => `./${name}\0`).join("");
  const found = await git(top, ["check-ignore", "--no-index", "-z", "--stdin"], { input }).catch((error: unknown) => {
    if ((error as { code?: unknown }).code === 1) return "";
    throw error;
  });
  return found.split("\0").flatMap((name) => (name ? path.resolve(top, name) : []));
}

/** The id that git gives this content, in a repository whose ids have so many digits. */
export function blobId(bytes: Uint8Array, digits: number): string {
  const hash = createHash(digits === 40 ? "sha1" : "sha256");
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}
