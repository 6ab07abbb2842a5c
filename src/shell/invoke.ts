import { posix } from "node:path";
import type { RunEffect } from "../policy/effects";
import { isFamily } from "../policy/families";
import { canBroker } from "../policy/host-programs";
import { rootOf } from "../policy/places";
import { bareName } from "../policy/run-match";
import { isSecretName } from "../policy/secret-text";
import { COMPUTED, isComputed, isUnknown, NUMBER, SPLIT } from "../policy/words";
import { Call, type Site, type Stream } from "./call";
import { onlyPrints, seemsToAsk } from "./help";
import { parseWords, type Parsed } from "./options";
import { isDryRun, mayRehearse, pinPowers } from "./pins";
import type { Program } from "./program";
import type { Role } from "./program-spec";
import { programNamed } from "./programs";
import { noteEnvironment } from "./programs/environment-printers";
import { isForcingOption, nameUnlisted, UNLISTED } from "./unlisted";

export const MAX_DEPTH = 40;

const SYSTEM_PROGRAM = /^(\/(usr\/(local\/)?|opt\/homebrew\/)?s?bin\/)?[^/\\]+$/;
/** Where a project keeps its copy of a tool. */
const PROJECT_TOOL = /(^|[/\\])((bin|\.bin|Scripts)[/\\][^/\\]+|(gradlew|mvnw)(\.\w+)?)$/;
const MAX_GUESSES = 12;

/** Adds the effects of running a program, and returns what it prints. */
export function invoke(words: readonly string[], site: Site): Stream {
  const calls = readings(words, site);
  for (const call of calls) addRun(call);
  return calls.every(({ output }) => output === calls[0]!.output) ? calls[0]!.output : COMPUTED;
}

export function invokeWrapped(words: readonly string[], site: Site): Call {
  const calls = readings(words, site);
  addUnderstood(words, site, calls[0]);
  return calls.find(({ forced }) => forced.length > 0) ?? calls[0]!;
}

/** A run that only restrictions can stop: a builtin, or a program whose other effects say all. */
export function addUnderstood(
  words: readonly string[],
  { findings, folder }: Pick<Site, "findings" | "folder">,
  call?: Pick<RunEffect, "needs" | "outside">,
): void {
  const { part, resolver } = findings;
  findings.add({
    kind: "run",
    words,
    bareWords: bareWordsOf(words),
    folder: folder ?? resolver.home,
    part,
    understood: true,
    needs: call?.needs,
    outside: call?.outside,
    job: jobOf(words, findings),
  });
}

function jobOf(words: readonly string[], { inJob }: Site["findings"]): RunEffect["job"] {
  return inJob ? "starts" : words[0] === "wait" || words[0] === "kill" ? "ends" : undefined;
}

/** For words that may be a command, where that cannot be told. */
function addGuess(words: readonly string[], site: Site): void {
  const program = programNamed(words[0]!, site.findings.resolver.platform);
  addUnderstood(words, site, program && parseWords(words, program, program.power!));
}

function bareWordsOf(words: readonly string[]): string[] {
  return words.map((word, at) => {
    if (at === 0) return bareName(word);
    return !isComputed(word) ? word : word.includes(SPLIT) ? COMPUTED : word.replaceAll(NUMBER, `0${COMPUTED}`);
  });
}

function readings(words: readonly string[], site: Site): Call[] {
  if (site.depth > MAX_DEPTH) throw new Error(`it nests commands more than ${MAX_DEPTH} deep`);
  site.findings.spend(words.length);
  const { platform } = site.findings.resolver;
  const program = programNamed(bareName(words[0]!), platform) ?? UNLISTED;
  const call = read(words, program, site);
  return platform.bsd && program.bsd ? [call, read(words, bsdVariant(program), site)] : [call];
}

const bsdVariants = new WeakMap<Program, Program>();

function bsdVariant(program: Program): Program {
  if (!bsdVariants.has(program)) bsdVariants.set(program, { ...program, ...program.bsd });
  return bsdVariants.get(program)!;
}

function read(words: readonly string[], program: Program, site: Site): Call {
  const path = words[0]!;
  const { opaques } = site.findings;
  const onlyAsks = onlyPrints(words, program);
  const parsed =
    program.anyWords || onlyAsks ? asData(words, onlyAsks ? {} : program) : parseWords(words, program, program.power!);
  const call = new Call(words, parsed, site);
  // Where it needs a grant after all, as in `uv run python --version`, that must not cover other words.
  if (onlyAsks) call.named = words.length;
  if (isComputed(path) || site.findings.globbed.has(path))
    call.unknown("runs a program that is known only when it runs");
  else if (/^(\.\.)?\//.test(path) && site.folder) noteIfOutside(call, posix.resolve(site.folder.real, path));
  applyOptions(call);
  const { commands, operands, refine } = parsed.program;
  const isUnlisted = (program === UNLISTED && !onlyAsks) || (commands && !operands && call.operands.length > 0);
  if (isUnlisted) nameUnlisted(call);
  applyOperands(call, operands ?? (call.power === "known" ? [] : ["mentions"]));
  // A grant that stopped short of a subcommand would cover them all.
  if (commands && !isUnlisted && (call.operands.length === 0 || !refine)) call.named = Infinity;
  program.guard?.(call);
  if (!isUnlisted) refine?.(call);
  if (call.power !== "known") {
    pinPowers(call, isUnlisted === true);
    noteEnvironment(call);
  }
  if (call.needs && call.needs !== "packages" && !program.wraps && seemsToAsk(words)) call.needs = undefined;
  // Such an option installs for the whole machine, or from somewhere else.
  if (call.needs === "packages" && parsed.options.some(({ forces }) => forces)) call.needs = "network";
  if (call.power === "destructive") call.force(words[parsed.path.at(-1)!]!);
  if (program.wraps) addHiddenPrograms(call);
  if (program === UNLISTED) addInnerPrograms(call);
  else if (!isTheRealProgram(path, site)) demote(call);
  // A grant must not be drawn from words that were not understood.
  if (site.findings.opaques > opaques && call.power !== "known") call.power = "exact";
  return call;
}

function noteIfOutside(call: Call, path: string): void {
  if (!rootOf(path, call.findings.resolver)) call.outside = [path];
}

function asData(words: readonly string[], { refine }: Program): Parsed<Call> {
  const operands = [...words.keys()].slice(1);
  return { program: { operands: ["data"], refine }, power: "known", path: [0], options: [], operands };
}

function applyOptions(call: Call): void {
  const { words, parsed, findings } = call;
  if (parsed.unclear !== undefined) {
    const word = words[parsed.unclear]!;
    if (isUnknown(word)) call.unknownWord();
    else call.force(word);
  }
  for (const { role, value } of parsed.options) if (role === "enters" && value !== undefined) call.enter(value);
  for (const { name, value, role, forces, at } of parsed.options) {
    if (forces || (role === "unlisted" && isForcingOption(name))) call.force(words[at]!);
    else if (role === "unlisted" && call.power === "known") {
      call.doubt = `with the option ${name}, which Assent does not know`;
      call.force(words[at]!);
    }
    if (role === "unlisted" && /^-[^-]./.test(name) && !isUnknown(name)) call.mention(words[at]!);
    if (value === undefined || role === "enters") continue;
    // The glob's other matches become operands, in an order that depends on the locale.
    if ((findings.globbed.get(value) ?? 0) > 1) call.unknown(`gives ${name} a glob with several matches`);
    call.use(role === "flags" || role === "unlisted" ? "mentions" : role, value);
  }
}

function applyOperands(call: Call, roles: readonly Role[]): void {
  if (roles.length === 1 && roles[0] === "data") return;
  for (let index = 0; index < call.operands.length; index++) {
    const word = call.operands[index]!;
    const role = roles[index] ?? roles.at(-1);
    if (!role) call.force(word);
    else if (index < roles.length - 1 && (call.findings.globbed.get(word) ?? 0) > 1) {
      call.unknown("uses a glob with several matches where order matters");
    }
    call.use(role ?? "mentions", word);
  }
}

/** `./scripts/ls` is not `ls`, and neither is `LS`, on a volume that tells them apart. */
function isTheRealProgram(path: string, { findings }: Site): boolean {
  if (findings.resolver.platform.windows) return !/[/\\]/.test(path);
  return SYSTEM_PROGRAM.test(path) && path.endsWith(bareName(path));
}

function demote(call: Call): void {
  const path = call.words[0]!;
  if (call.power === "exact" || call.power === "destructive") return;
  const found =
    call.power === "@checks" && PROJECT_TOOL.test(path) && call.findings.locate(path, call.site.folder, true);
  if (!found || !rootOf(found.real, call.findings.resolver)) call.power = "named";
}

/** An unknown program may be a wrapper, so restrictions see each known program among its words. */
function addInnerPrograms({ words, site, parsed }: Call): void {
  const { platform } = site.findings.resolver;
  for (const at of parsed.operands.slice(0, 4)) {
    // Further on, a word such as `open` is too likely plain data to keep the line out of the sandbox.
    if (programNamed(words[at]!, platform))
      (at === parsed.operands[0] ? addGuess : addUnderstood)(words.slice(at), site);
  }
}

/** An option that is not listed may have taken a value, and one word may hold a whole command. */
function addHiddenPrograms({ words, site, parsed, operands }: Call): void {
  const hasUnlisted = parsed.options.some(({ role }) => role === "unlisted");
  if (parsed.program.refine && !hasUnlisted && !/\s|^-$/.test(operands[0] ?? "")) return;
  const pieces = words.slice(1).flatMap((word) => word.match(/[^\s;&|()'"]+/g) ?? []);
  site.findings.spend(pieces.length);
  for (const at of pieces.slice(0, MAX_GUESSES).keys()) addGuess(pieces.slice(at), site);
}

function addRun(call: Call): void {
  const { words, site, findings, forced, variables } = call;
  if (call.power === "known" && forced.length === 0 && (variables.length === 0 || call.delegates)) {
    return addUnderstood(words, { findings, folder: call.folder ?? site.folder }, call);
  }
  if (variables.some(([name, value]) => isUnknown(value) && !isSecretName(name))) {
    findings.opaque(`gives ${words[0]} a variable that is known only when it runs`);
  }
  const onHost = onHostOf(call);
  const run = onHost ? { ...runOf(call), onHost } : runOf(call);
  if (call.leavesFamilyBeside) findings.addProvisional(run, call.leavesFamilyBeside);
  else findings.add(run);
}

/** The sandbox has the real words decided later, so here a plain word stands for each computed one. */
function onHostOf({ words, transport, site, folder }: Call): RunEffect | undefined {
  const sent = transport ?? (words.some(isComputed) && canBroker(words) ? words : undefined);
  if (!sent) return undefined;
  const findings = site.findings.aside();
  site.findings.spend(sent.length);
  const plain = sent.map((word) => word.replace(/[\0-\x03]+/g, "1"));
  const program = programNamed(sent[0]!, findings.resolver.platform) ?? UNLISTED;
  const run = runOf(read(plain, program, { ...site, findings, folder, variables: new Map() }));
  const varies = (word: string, at: number): boolean =>
    isComputed(word) && !run.grantPatterns?.some(([given, pattern]) => given === plain[at] && pattern !== given);
  // No grant may name a word that was made up.
  return !run.family && sent.slice(0, run.grantLength).some(varies) ? undefined : run;
}

function runOf(call: Call): RunEffect {
  const { words, findings, forced, variables, folder } = call;
  const { resolver } = findings;
  const ruleWords = [...variables.map(([name, value]) => `${name}=${value}`), ...words];
  const inside = folder !== undefined && rootOf(folder.real, resolver) !== undefined;
  const inFamily = variables.length === 0 && forced.length === 0 && holdsFamily(call, inside);
  const family = inFamily && isFamily(call.power) ? call.power : undefined;
  // What runs in a folder can read it, and runs that folder's configuration.
  if (!inside && family === undefined) findings.file("read", ".", folder);
  const pins = family ? [] : call.pins;
  const closed = family ? isDryRun(call) : call.closed || words.length === 1 || mayRehearse(call);
  const covering = closed ? words.length : pins.reduce((most, at) => Math.max(most, at + 1), call.named);
  const named = forced.length > 0 ? call.named : covering;
  return {
    kind: "run",
    words: ruleWords,
    bareWords: bareWordsOf(words),
    folder: folder ?? resolver.home,
    part: findings.part,
    understood: false,
    family,
    grantLength: call.power === "exact" || call.named === Infinity ? undefined : variables.length + named,
    loginLength: call.loginLength && variables.length + call.loginLength,
    ownFolderAt: namesOwnFolder(call) ? variables.length + 1 : undefined,
    grantPatterns: call.patterns,
    destructive: forced,
    pinned: pins.map((at) => variables.length + at),
    closed,
    doubt: call.doubt,
    needs: call.needs,
    outside: call.outside,
    job: jobOf(words, findings),
  };
}

function namesOwnFolder({ words, parsed, folder, findings }: Call): boolean {
  if (words[0] !== "git" || words[1] !== "-C") return false;
  const isOnlyOne = parsed.options.filter(({ role }) => role === "enters").length === 1;
  return isOnlyOne && findings.resolver.roots.some(({ real }) => real === folder?.real);
}

function holdsFamily({ power, isCheck }: Call, inside: boolean): boolean {
  return power === "@forge-read" || (inside && (power !== "@checks" || isCheck));
}
