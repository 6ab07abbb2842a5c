import type { Found } from "../../../paths/walk";
import { isUnknown } from "../../../policy/words";
import type { Call } from "../../call";
import type { Table } from "../../program";
import { checkSingle } from "../operands";
import { evaluate, parseExpression, RUNNING, type Candidate, type Expression, type Primary } from "./find-expression";
import { MAX_PATHS, printedPath, visitBelow } from "./reach";

/** Each run is analysed by itself. */
const MAX_RUNS = 2000;
/** Each action that is given paths takes a walk of its own, which puts each name to the whole expression. */
const MAX_TESTS = 2000;
const ACTION = /^-(print0?|printf|ls|fls|fprint[0f]?|delete|exec(dir)?)$/;

interface Query {
  readonly starts: readonly string[];
  readonly expression: Expression;
  readonly followsLinks: boolean;
  readonly minDepth: number | undefined;
  readonly maxDepth: number | undefined;
  readonly prunes: boolean;
}

/** All the paths that may get to an action, or else to the `-print` that is implied. */
function pathsOf(call: Call, query: Query, action: Primary | undefined): string[] | undefined {
  const paths: string[] = [];
  /** Returns whether `find` may go on below it. */
  const consider = (candidate: Candidate, depth: number): boolean => {
    if (depth < (query.minDepth ?? 0)) return true;
    let isPruned = false;
    const result = evaluate(query.expression, candidate, (primary, surely) => {
      if (primary === action) paths.push(candidate.path);
      if (primary.name === "-prune" && surely) isPruned = query.prunes;
    });
    if (!action && result !== false) paths.push(candidate.path);
    return !isPruned;
  };
  for (const start of query.starts) {
    const kind = call.findings.locate(start, call.folder, true)?.stats?.isDirectory() ? "folder" : undefined;
    const admits = ({ relative, name, kind }: Found): boolean =>
      consider({ path: printedPath(start, relative), name, kind }, relative.split("/").length);
    if (!consider({ path: start, name: start.split("/").findLast(Boolean) ?? "/", kind }, 0)) continue;
    const { followsLinks, maxDepth } = query;
    if (!visitBelow(call, start, { followsLinks, maxDepth, admits }, () => undefined)) return undefined;
  }
  return paths.length > MAX_PATHS ? undefined : paths;
}

function run(call: Call, { name, args }: Primary, paths: readonly string[] | undefined): void {
  const { findings, folder } = call;
  const words = args.slice(0, -1);
  const few = paths && paths.length <= MAX_RUNS ? paths : undefined;
  // It may use what an earlier action has linked or moved.
  findings.begin(findings.part);
  if (args.at(-1) === "+") {
    if (name === "-execdir" || words.slice(0, -1).some((word) => word.includes("{}"))) {
      call.unknown("uses find in a way whose effects Assent cannot tell");
    }
    return call.runsOn(words.slice(0, -1), paths?.length === 0 ? ["./…"] : paths, false);
  }
  if (name === "-exec" || few?.length === 0) return call.runsOnEach(words, "{}", few);
  if (!few) return call.unknown("runs a program in too many folders");
  for (const path of few) {
    const cut = path.replace(/\/$/, "").lastIndexOf("/") + 1;
    call.enter(path.slice(0, cut) || ".");
    call.runsOnEach(words, "{}", [`./${path.slice(cut)}`]);
    call.folder = folder;
  }
}

function remove(call: Call, query: Query, paths: readonly string[] | undefined): void {
  // With no match today, there may be one by the time that it runs.
  if (paths?.length === 0) paths = query.starts.map((start) => printedPath(start, "…"));
  if (paths) for (const path of paths) call.findings.file("delete", path, call.folder);
  else if (query.followsLinks) call.unknown("deletes too many files to follow");
  else for (const start of query.starts) call.use("deletes", printedPath(start, ""));
}

function refine(call: Call): void {
  const words = [...call.operands];
  const leading: string[] = [];
  while (/^-[HLPEsx]$/.test(words[0] ?? "")) leading.push(words.shift()!);
  const end = words.findIndex((word) => /^(-|[(!]$)/.test(word));
  const given = words.splice(0, end < 0 ? words.length : end);
  const starts = given.length > 0 ? given : ["."];
  const parsed = parseExpression(words);
  const followsLinks = leading.includes("-L") || words.includes("-follow");
  for (const word of words) checkSingle(call, word);
  const [expression, primaries = []] = parsed ?? [];
  const argsOf = (name: string): string[] => primaries.flatMap((each) => (each.name === name ? each.args : []));
  const [minDepth, maxDepth] = ["-mindepth", "-maxdepth"].map((name) => {
    const depth = argsOf(name).at(-1) ?? "";
    return /^\d+$/.test(depth) ? Number(depth) : undefined;
  });
  for (const start of starts) call.search(start, { namesOnly: true, followsLinks, maxDepth });
  if (!expression || starts.some(isUnknown)) return call.unknown("uses find in a way whose effects Assent cannot tell");

  const walks = primaries.filter(({ name }) => name === "-delete" || RUNNING.test(name)).length || 1;
  if (walks * primaries.length > MAX_TESTS) throw new Error("its find expression is too long; split it up");
  const prunes =
    !words.some((word) => /^-(depth|delete)$/.test(word)) && !argsOf("-mindepth").some((n) => /\D/.test(n));
  const query = { starts, expression, followsLinks, minDepth, maxDepth, prunes };
  for (const primary of primaries) {
    const { name, args } = primary;
    if (/^-(f(ls|print))/.test(name)) call.findings.file("write", args[0]!, call.folder);
    else if (/^-([ac]?newer|newer.[^t]|samefile)$/.test(name)) call.use("lists", args[0]!);
    else if (name === "-delete") remove(call, query, pathsOf(call, query, primary));
    else if (RUNNING.test(name)) run(call, primary, pathsOf(call, query, primary));
  }
  const [action, ...others] = primaries.filter(({ name }) => ACTION.test(name));
  if (others.length === 0 && /^-print0?$/.test(action?.name ?? "-print")) {
    call.output = { paths: () => pathsOf(call, query, action), nullSeparated: action?.name === "-print0" };
  }
}

export const FIND: Table = {
  "find gfind": {
    power: "known",
    // Its words are an expression, which no option parser can read.
    anyWords: true,
    refine,
    examples: {
      "find . -type f \\( -name '*.js' -o -name -delete \\) -not -path '*/x/*'": "lists ./**",
      "find -L . -maxdepth 1": "lists ./**; lists ~/**",
      "find lib -name 'm*' -delete": "lists lib/**; deletes lib/main.js",
      "find lib -name none -delete": "lists lib/**; deletes lib/…",
      "find lib -fprint out": "lists lib/**; writes out",
      "find . -name '*.js' -exec wc -l {} +": "lists ./**; reads lib/main.js; reads lib/util.js",
      "find . -name '.e*' -exec cat {} \\;": "lists ./**; reads .env",
      "find lib -name main.js -execdir cat {} ../.env \\;": "lists lib/**; reads lib/main.js; reads .env",
      "find . -name lib -prune -o -name 'm*.*' -print | head -5 | xargs cat":
        "lists ./**; reads tools/make.sh; reads vault/memo.txt",
      "find lib -type f -print0 | xargs -0 cat": "lists lib/**; reads lib/main.js; reads lib/util.js",
      "find lib -printf '.env\\n' | xargs cat": "lists lib/**; opaque",
      "find lib -files0-from todo.txt": "lists lib/**; opaque",
      'find lib -exec echo "$(cat todo.txt)" -delete \\;': "reads todo.txt; lists lib/**; opaque",
    },
  },
};
