import type { Call } from "../../call";
import type { Table } from "../../program";
import { changeTree, copyTree, destinationOf } from "../../trees";
import { checkSingle, UTILITY } from "../operands";

const INTO = "-t --target-directory";
const AS_NAMED = "-T --no-target-directory";
const RECURSIVE = "-r -R --recursive -a --archive";
const PLACING = { ...UTILITY, data: INTO, operands: ["data"] } as const;

/** Each source, with the path that it gets. */
function placements(call: Call, operands = call.operands): [source: string, destination: string][] {
  const folder = call.values(INTO).at(-1);
  const target = folder ?? operands.at(-1);
  if (target === undefined) return [];
  checkSingle(call, target);
  const sources = folder === undefined ? operands.slice(0, -1) : operands;
  const how = { asNamed: call.has(AS_NAMED), into: folder !== undefined || sources.length > 1 };
  // After `mkdir`, a name that is free today may be a folder.
  const place = call.locate(target);
  const ways = place && !place.stats && call.findings.hasMade(place.real) ? [how, { ...how, into: true }] : [how];
  return sources.flatMap((source) => {
    const destinations = ways.map((way) => destinationOf(call.findings, source, target, call.folder, way));
    return [...new Set(destinations)].map((destination): [string, string] => [source, destination]);
  });
}

function copyFile({ findings, folder }: Call, source: string, destination: string): void {
  findings.file("read", source, folder);
  findings.file("write", destination, folder);
}

/** Writes the name itself, which from then on leads elsewhere. */
function relink({ findings, folder }: Call, word: string): void {
  const entry = findings.locate(word, folder, true);
  if (!entry) return;
  findings.add(findings.effectOn("write", entry));
  findings.relinks(entry.real);
}

export const PLACERS: Table = {
  cp: {
    ...PLACING,
    flags: `${RECURSIVE} ${AS_NAMED} -f --force -i -n --no-clobber -p -u -v --verbose -L --dereference -P --no-dereference -H`,
    data: `${INTO} --preserve? --no-preserve --reflink? --update?`,
    refine(call) {
      const { findings, folder } = call;
      const { bsd } = findings.resolver.platform;
      for (const [source, destination] of placements(call)) {
        if (!call.has(`${RECURSIVE} -P --no-dereference --preserve`)) copyFile(call, source, destination);
        else {
          // BSD follows links under `-r`, and copies what is in `a/` rather than `a` itself.
          call.search(source, { followsLinks: call.has("-L --dereference") || (bsd && call.has("-r")) });
          copyTree(findings, source, destination, folder);
          if (bsd && source.endsWith("/")) copyTree(findings, source, call.operands.at(-1)!, folder);
        }
      }
    },
    examples: {
      "cp todo.txt lib": "reads todo.txt; writes lib/todo.txt",
      "cp -t lib alias": "reads .env; writes lib/alias",
      "cp todo.txt alias": "reads todo.txt; writes .env",
      "mkdir new && cp todo.txt new": "writes new; reads todo.txt; writes new/todo.txt",
      "cp -r lib new": "reads lib/**; writes new/**",
      "cp lib/*": "opaque; reads lib/main.js; writes lib/util.js",
      "cp -s todo.txt new": "reads todo.txt; writes new; forced -s",
    },
  },
  mv: {
    ...PLACING,
    flags: `${AS_NAMED} -f --force -i -n --no-clobber -u -v --verbose`,
    refine(call) {
      const { findings, folder } = call;
      for (const [source, destination] of placements(call)) {
        call.search(source);
        changeTree(findings, "delete", source, folder);
        copyTree(findings, source, destination, folder);
      }
    },
    examples: {
      "mv todo.txt lib": "reads todo.txt; deletes todo.txt; writes lib/todo.txt",
      "mv .env a": "reads .env; deletes .env; writes a",
      "mv away b; cat b/diary.txt":
        "reads ~/**; reads ~/.ssh/id_rsa; deletes away; writes b/**; writes b/.ssh; writes b/.zshrc; writes b/.ssh/id_rsa; reads b/diary.txt; opaque",
    },
  },
  ln: {
    ...PLACING,
    flags: `${AS_NAMED} -s --symbolic -f --force -n -h --no-dereference -r --relative -v --verbose`,
    refine(call) {
      const operands = call.operands.length === 1 && !call.has(INTO) ? [...call.operands, "."] : call.operands;
      for (const [source, destination] of placements(call, operands)) {
        // A hard link is the file itself, under a name that no rule knows.
        if (!call.has("-s --symbolic")) copyFile(call, source, source);
        const target = operands.at(-1)!;
        const replacesLink =
          call.has("-n -h --no-dereference") &&
          !call.has(INTO) &&
          !target.endsWith("/") &&
          call.findings.locate(target, call.folder, true)?.stats?.isSymbolicLink();
        relink(call, replacesLink ? target : destination);
      }
    },
    examples: {
      "ln -s ../todo.txt lib": "writes lib/todo.txt",
      "ln -sfn lib away": "writes away",
      "ln .env a": "reads .env; writes .env; writes a",
      "ln -s .env a && cat a": "writes a; reads a; opaque",
    },
  },
  install: {
    ...PLACING,
    flags: "-c -C -d --directory -p -v -D",
    data: `${INTO} -m --mode`,
    // There, `-D` takes a value.
    bsd: { ordered: true, flags: "-c -C -d -p -v" },
    refine(call) {
      if (call.has("-d --directory")) return call.operands.forEach((word) => call.use("writes", word));
      for (const [source, destination] of placements(call)) {
        copyFile(call, source, destination);
        relink(call, destination);
      }
    },
    examples: { "install -m 755 tools/make.sh lib": "reads tools/make.sh; writes lib/make.sh" },
  },
};
