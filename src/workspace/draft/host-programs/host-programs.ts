import { rm } from "node:fs/promises";
import path from "node:path";
import { isAtOrBelow, realPathOf } from "../../../base/files";
import { canBroker, HOST_PROGRAMS } from "../../../policy/host-programs";
import { TEMPORARY } from "../../../policy/places";
import { isSecretName } from "../../../policy/secret-text";
import { quoteWord } from "../../../policy/words";
import { commandVariables } from "../../../processes/variables";
import type { SharedAccess } from "../../../sandbox/access";
import { findHostProgram } from "../../../sandbox/host-program";
import type { Service } from "../../../sandbox/outlet";
import type { StoredDraft } from "../stored-draft";
import { type ProgramCall, programService } from "./calls";
import { GitTransport } from "./git-transport";
import { runProgram } from "./run-program";
import { GIT_TRANSPORT, VARIABLE_PREFIXES, writeStandIns } from "./stand-ins";
import { trustedGitFolder } from "./trusted-git";

const WAY_OUT = "Run it as a command of its own, with uncontained: true.";
/** A version manager's shim starts whatever a file in the current folder names. */
const SHIMS = /\/shims\/?$/;
/** The variables that name files, or lists of them. */
const NAMES_FILES = /PATH$|CONFIG$|_(FILE|HOME|DIR)$/;
/** What a call may set for its program. Other variables can name settings, plugins or interpreters. */
const MAY_BE_SET =
  /^(GH_(REPO|HOST|FORCE_TTY|NO_UPDATE_NOTIFIER)|GITLAB_HOST|AWS_(PROFILE|(DEFAULT_)?REGION)|DOCKER_(BUILDKIT|CONTEXT|DEFAULT_PLATFORM)|BUILDKIT_PROGRESS|CLOUDSDK_CORE_PROJECT|HELM_NAMESPACE)$/;
/** Nothing is paged on the host, and the tokens that a script finds inside are not the person's. */
const IS_IGNORED = /_(PAGER|TOKEN)$|^GITHUB_/;
const TAKES_INPUT = /^-$|[=@]-$|stdin$|^-t?it?$|^--interactive|^(load|import|secret|variable|gist)$/;

/** How a host program is started among the draft's mounts. */
export interface Surroundings {
  /** The words before its own. It can follow no link in the draft. */
  words(folder: string): string[];
  /** What a command in the sandbox starts with. */
  sandboxVariables(): NodeJS.ProcessEnv;
}

/** Runs the programs that need the person's credentials on the host, each call once it is decided by its real words. */
export class HostPrograms {
  readonly service: Service = programService((call) =>
    call.program === GIT_TRANSPORT ? this.git.answer(call) : this.answer(call),
  );
  private readonly git: GitTransport;
  private readonly installed = new Map<string, string>();

  constructor(
    private readonly stored: StoredDraft,
    private readonly access: SharedAccess,
    private readonly surroundings: Surroundings,
  ) {
    const { trees } = stored.record;
    this.git = new GitTransport(stored, access);
    const searched = process.env.PATH?.split(":")
      .filter((folder) => !SHIMS.test(folder))
      .join(":");
    for (const name of HOST_PROGRAMS) {
      const found = findHostProgram(name, trees, searched);
      if (found) this.installed.set(name, found);
    }
    writeStandIns(stored.at("own"), [...this.installed.keys()], findHostProgram("bash", trees) ?? "/bin/bash");
  }

  private async answer(call: ProgramCall): Promise<number> {
    const { program, folder, args, signal } = call;
    const [found, assignments] = [this.installed.get(program), this.ownVariables(call)];
    const objection = found ? this.objectionTo(call, assignments) : `${program} is no host program.`;
    if (objection) throw new Error(this.access.report(`Not run: ${objection}`));
    const words = [
      ...assignments.map(([name, value]) => `${name}=${quoteWord(value)}`),
      program,
      ...args.map(quoteWord),
    ];
    const decided = { command: words.join(" "), cwd: folder, uncontained: true };
    const refusal = await this.access.request({ tool: "execute_command", args: decided }, undefined, signal);
    if (refusal) throw new Error(refusal);
    const takesInput = program === "ssh" ? !args.includes("-n") : args.some((word) => TAKES_INPUT.test(word));
    const input = takesInput ? await call.input() : undefined;
    const gitFolder = trustedGitFolder(this.stored, folder);
    try {
      // `commandVariables` drops GIT_DIR, and must: so it is set last, by `env`.
      const own = [`GIT_DIR=${gitFolder}`, `PWD=${folder}`, ...assignments.map((pair) => pair.join("="))];
      const all = [...this.surroundings.words(folder), "/usr/bin/env", ...own, found!, ...args];
      return await runProgram({ ...call, words: all, variables: this.hostVariables(program), input });
    } finally {
      void rm(gitFolder, { recursive: true, force: true }).catch(() => undefined);
    }
  }

  private objectionTo(
    { program, folder, args }: ProgramCall,
    assignments: readonly [string, string][],
  ): string | undefined {
    const [variable] = assignments.find(([name]) => !MAY_BE_SET.test(name)) ?? [];
    if (variable) return `${program} cannot be given ${variable} in the sandbox. ${WAY_OUT}`;
    const isInDraft = [...this.stored.record.trees, TEMPORARY].some((top) => isAtOrBelow(folder, top));
    if (!isInDraft || path.normalize(folder) !== folder)
      return `${program} can be called only in the workspace or /tmp.`;
    if (!canBroker([program, ...args])) return `this call of ${program} cannot be made from the sandbox. ${WAY_OUT}`;
    // A job could move the current folder after the call was decided, and so change where such a path leads.
    const climbs = (part: string): boolean => /^\.\.(\/|$)/.test(path.normalize(part));
    const climbing = args.find(
      (word) =>
        [word, word.slice(2), ...word.split(/[=@:,]/)].some((part) => part.includes("/") && climbs(part)) ||
        word === "..",
    );
    return climbing && `${program} takes no path that starts with .. in the sandbox. Give its whole path.`;
  }

  /** Those that the call has set for the program. */
  private ownVariables({ variables }: ProgramCall): [string, string][] {
    const usual = commandVariables(this.surroundings.sandboxVariables(), "/");
    return variables.flatMap((assignment): [string, string][] => {
      const [, name = "", value = ""] = /^(\w+)=(.*)$/s.exec(assignment) ?? [];
      return VARIABLE_PREFIXES.some((prefix) => name.startsWith(prefix)) &&
        usual[name] !== value &&
        !IS_IGNORED.test(name)
        ? [[name, value]]
        : [];
    });
  }

  /** The person's own. One that names a file of the workspace means the real file, and never the draft's. */
  private hostVariables(program: string): NodeJS.ProcessEnv {
    const { stored } = this;
    const { trees } = stored.record;
    const toReal = (entry: string): string => {
      const file = path.resolve(trees[0]!, entry);
      const real = realPathOf(file) ?? file;
      return trees.some((tree) => isAtOrBelow(real, tree)) ? stored.realNameOf(real) : entry;
    };
    const settings = realPathOf(path.join(process.env.HOME ?? "/", ".gitconfig"));
    const inherited = {
      ...(settings && toReal(settings) !== settings && { GIT_CONFIG_GLOBAL: settings }),
      ...process.env,
    };
    // A container engine hands any variable on to a build or a container, where it is named.
    const isWithheld = (name: string): boolean =>
      /^(docker|podman)$/.test(program) && isSecretName(name) && !name.startsWith("DOCKER_");
    const entries = Object.entries(inherited)
      .filter(([name]) => !isWithheld(name))
      .map(([name, value = ""]) => {
        const isFiles = value !== "" && (NAMES_FILES.test(name) || value.startsWith("/")) && !value.includes("://");
        return [
          name,
          isFiles
            ? value
                .split(":")
                .filter((entry) => !SHIMS.test(entry))
                .map(toReal)
                .join(":")
            : value,
        ];
      });
    return { ...Object.fromEntries(entries), PYTHONSAFEPATH: "1" } as NodeJS.ProcessEnv;
  }
}
