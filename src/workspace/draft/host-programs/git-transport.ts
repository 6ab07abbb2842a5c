// The host's side of git's remote helper. Git runs in the real repository, with its real remotes and credentials, but
// with a folder of objects of the draft's own, and so that it changes no ref. It never sees a file of the draft.
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { PassThrough, type Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { textOf } from "../../../base/files";
import { quoteWord } from "../../../policy/words";
import { gitLaunch } from "../../../paths/git-launch";
import type { Evidence, SharedAccess } from "../../../sandbox/access";
import { withGitSettings, withoutCredentials } from "../../../sandbox/git";
import { git } from "../../undo/git";
import type { DraftRepository } from "../repositories";
import type { StoredDraft } from "../stored-draft";
import type { ProgramCall } from "./calls";
import { runProgram } from "./run-program";

const HASH = "[\\da-f]{40}(?:[\\da-f]{24})?";
const REF = String.raw`refs/[^\s:^~?*[\\]+`;
const WANTED = new RegExp(`^(${HASH}) (HEAD|${REF}|${HASH})$`, "gm");
const UPDATE = new RegExp(`^(\\+?)(${HASH}|):(${REF})$`);
const LEASE = new RegExp(`^cas=(${REF}:(?:${HASH})?)$`);
const MAX_PACK_BYTES = 2 * 1024 ** 3;
const MAX_SHOWN_COMMITS = 200;

interface Remote {
  readonly repository: DraftRepository;
  readonly name: string;
  /** Takes what is fetched or pushed. */
  readonly objects: string;
  readonly call: ProgramCall;
}

export class GitTransport {
  /** One run of git lists a remote's refs and then fetches some. One answer covers both. */
  private readonly listed = new Set<string>();

  constructor(
    private readonly stored: StoredDraft,
    private readonly access: SharedAccess,
  ) {}

  async answer(call: ProgramCall): Promise<number> {
    const [action, session, common, name = "", address = "", ...rest] = call.args;
    const remote = await this.remoteFor(call, common, name, address);
    if (action === "push") return this.push(remote, rest);
    const key = (): string => [this.access.ended, session, common, name].join("\n");
    if (action === "list" || !this.listed.has(key())) {
      await this.authorize(remote, ["fetch", name]);
      this.listed.add(key());
    }
    return action === "list" ? list(remote) : fetch(remote);
  }

  private async remoteFor(
    call: ProgramCall,
    common: string | undefined,
    name: string,
    address: string,
  ): Promise<Remote> {
    const { repositories } = this.stored.record;
    const index = repositories.findIndex((each) => each.common === common);
    const repository = repositories[index];
    const names = repository ? (await git(repository.top, ["remote"])).split("\n") : [];
    const isReal = /^\w/.test(name) && names.includes(name);
    if (!repository || !isReal || !withoutCredentials(textOf(`${common}/config`) ?? "").includes(address))
      throw new Error(`The user's repository has no remote ${name} at ${address}. Name the address in the command.`);
    const objects = this.stored.at("transferred", index);
    for (const folder of ["info", "pack"]) mkdirSync(path.join(objects, folder), { recursive: true });
    writeFileSync(path.join(objects, "info/alternates"), `${common}/objects\n`);
    return { repository, name, objects, call };
  }

  /** The commits are on the host before anyone is asked, so what is sent is what was shown. */
  private async push(remote: Remote, given: readonly string[]): Promise<number> {
    const { repository, name, objects, call } = remote;
    const leases = given.flatMap((word) => LEASE.exec(word)?.[1] ?? []);
    const isDryRun = given.includes("dry-run=true");
    const specs = given.filter((word) => !/^(cas|dry-run)=/.test(word));
    const updates = specs.flatMap((word) => [UPDATE.exec(word) ?? []].filter((match) => match.length > 0));
    if (specs.length === 0 || updates.length < specs.length) throw new Error("Assent cannot read this push.");
    await run(remote, ["index-pack", "--strict", "--stdin", `--max-input-size=${MAX_PACK_BYTES}`], await call.input());
    const isForced = updates.some(([, plus]) => plus);
    const options = [isForced && "--force", leases.length > 0 && "--force-with-lease", isDryRun && "--dry-run"];
    const refs = updates.map(
      ([, , hash, ref]) => (hash ? "" : ":") + ref!.replace(/^refs\/heads\/(?=\w)(?!refs\/|HEAD$)/, ""),
    );
    const tips = updates.flatMap(([, , hash]) => hash || []);
    const log = ["log", "--no-show-signature", "--format=%n%h %s", "--name-status", `-${MAX_SHOWN_COMMITS}`, ...tips];
    const commits =
      tips.length > 0 && (await git(repository.top, [...log, "--not", `--remotes=${name}`, "--"], { objects }));
    const isCut = commits && (commits.match(/^[\da-f]{4,} /gm)?.length ?? 0) >= MAX_SHOWN_COMMITS;
    const more = isCut ? `\nOnly the newest ${MAX_SHOWN_COMMITS} commits are listed.\n` : "";
    const evidence = commits ? { name: "Commits.txt", text: `It sends these commits:\n${commits}${more}` } : undefined;
    await this.authorize(remote, ["push", ...options.filter((each) => each !== false), name, ...refs], evidence);
    // By its name, git would move the real repository's remote branch to a commit which that does not have.
    const addresses = (await git(repository.top, ["remote", "get-url", "--push", "--all", name])).trim().split("\n");
    const words = [
      "push",
      "--porcelain",
      "--no-follow-tags",
      "--recurse-submodules=no",
      ...(isDryRun ? ["--dry-run"] : []),
    ];
    const pushed = await collect(
      remote,
      [...words, ...leases.map((lease) => `--force-with-lease=${lease}`), "assent-push", ...specs],
      undefined,
      addresses,
    );
    const results = [...pushed.printed.matchAll(/^(.)\t[^\t]*:([^\t:]+)\t(.*)$/gm)];
    for (const [, flag, ref, summary] of results)
      call.output.write(flag === "!" ? `error ${ref} ${summary}\n` : `ok ${ref}${flag === "=" ? " up to date" : ""}\n`);
    return results.length > 0 ? 0 : pushed.code || 1;
  }

  private async authorize({ repository, call }: Remote, words: readonly string[], evidence?: Evidence): Promise<void> {
    const args = { command: ["git", ...words].map(quoteWord).join(" "), cwd: repository.top, uncontained: true };
    const refusal = await this.access.request({ tool: "execute_command", args }, evidence, call.signal);
    if (refusal) throw new Error(refusal);
  }
}

async function list(remote: Remote): Promise<number> {
  const listed = await run(remote, ["ls-remote", "--symref", remote.name]);
  const head = /^ref: (\S+)\tHEAD$/m.exec(listed)?.[1];
  const refs = [...listed.matchAll(new RegExp(`^(${HASH})\t(\\S+)$`, "gm"))];
  remote.call.output.write(
    refs.map(([, hash, name]) => `${name === "HEAD" && head ? `@${head}` : hash} ${name}\n`).join(""),
  );
  return 0;
}

async function fetch(remote: Remote): Promise<number> {
  const { call, name } = remote;
  const wanted = [...(await text(await call.input())).matchAll(WANTED)];
  const keepsRefs = ["--no-write-fetch-head", "--no-tags", "--refmap=", "--no-prune", "--no-recurse-submodules"];
  const quiet = ["--quiet", "--no-auto-gc", "--no-write-commit-graph"];
  if (wanted.length === 0) throw new Error("Assent cannot read this fetch.");
  await run(remote, ["fetch", ...keepsRefs, ...quiet, "--stdin", name], wanted.map(([, , ref]) => `${ref}\n`).join(""));
  const known = await git(remote.repository.top, ["rev-parse", "--branches", "--remotes"]);
  const input = `${wanted.map(([, hash]) => `${hash}\n`).join("")}--not\n${known}`;
  return start(remote, ["pack-objects", "-q", "--revs", "--include-tag", "--stdout"], input, call.output);
}

/** What it prints. Throws where it fails. */
async function run(remote: Remote, words: readonly string[], input?: Readable | string): Promise<string> {
  const { code, printed } = await collect(remote, words, input);
  if (code !== 0) throw new Error(`git ${words[0]} failed on the host.`);
  return printed;
}

async function collect(
  remote: Remote,
  words: readonly string[],
  input?: Readable | string,
  pushAddresses?: readonly string[],
): Promise<{ code: number; printed: string }> {
  const output = new PassThrough();
  const printed = text(output);
  const code = await start(remote, words, input, output, pushAddresses).finally(() => output.end());
  return { code, printed: await printed };
}

function start(
  { repository, objects, call }: Remote,
  words: readonly string[],
  input: Readable | string | undefined,
  output: ProgramCall["output"],
  pushAddresses: readonly string[] = [],
): Promise<number> {
  const [args, { env }] = gitLaunch(repository.top, words);
  const own = { GIT_ALLOW_PROTOCOL: process.env.GIT_ALLOW_PROTOCOL, GIT_OBJECT_DIRECTORY: objects };
  const variables = withGitSettings(
    { ...env, ...own },
    pushAddresses.map((address) => ["remote.assent-push.url", address]),
  );
  const complain = (said: string): void => call.complain(said.replace(/:\/\/[^\s/]+@/g, "://"));
  return runProgram({ words: ["git", ...args], variables, input, output, complain, signal: call.signal });
}
