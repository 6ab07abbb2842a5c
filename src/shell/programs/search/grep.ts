import type { Found, Walk } from "../../../paths/walk";
import type { Call } from "../../call";
import type { Table } from "../../program";
import { keptLines, scriptAndFiles } from "../operands";
import { fitsName } from "./filters";
import { pathsBelow, printedPath } from "./reach";

const MATCHING =
  "-E -F -G -P -i -y -v -w -x -s --extended-regexp --fixed-strings --basic-regexp --perl-regexp --ignore-case --no-ignore-case --invert-match --word-regexp --line-regexp --no-messages --line-buffered";
const FOLLOWING = "-R --dereference-recursive -S";
const NAMING = "-l -L --files-with-matches --files-without-match";

function walkOf(call: Call, start: string): Walk {
  const { bsd } = call.findings.resolver.platform;
  const filters = call.parsed.options.filter(({ name }) => name === "--include" || name === "--exclude");
  const skipped = call.values("--exclude-dir");
  const admits = ({ name, kind, relative }: Found): boolean => {
    if (kind === "folder") return !skipped.some((glob) => fitsName(glob, name));
    // The last filter that matches decides. BSD also tries each on the whole path.
    for (const { name: option, value: glob = "" } of filters.toReversed()) {
      const fits = fitsName(glob, name);
      if (option === "--exclude" && fits) return false;
      if (option === "--exclude") continue;
      if (fits !== false || (bsd && fitsName(glob, printedPath(start || ".", relative)))) return true;
    }
    return filters[0]?.name !== "--include";
  };
  return { followsLinks: call.has(FOLLOWING), admits };
}

export const GREP: Table = {
  "grep egrep fgrep ggrep": {
    power: "known",
    flags: `${MATCHING} ${FOLLOWING} ${NAMING} -NUM -r --recursive -a --text -b --byte-offset -c --count -h --no-filename -H --with-filename -I -n --line-number -o --only-matching -q --quiet --silent -T --initial-tab -U --binary -z --null-data -Z --null --no-group-separator`,
    data: "-e --regexp -A --after-context -B --before-context -C --context? -m --max-count --color? --colour? --include --exclude --exclude-dir --binary-files --label --group-separator",
    reads: "-f --file",
    operands: ["data"],
    refine(call) {
      // GNU takes the next word for its value, and BSD does not.
      if (call.words.includes("--context")) return call.unknown("gives grep --context without =");
      const [, files] = scriptAndFiles(call, "-e --regexp -f --file");
      const isRecursive = call.has(`-r --recursive ${FOLLOWING}`);
      const starts = isRecursive && files.length === 0 ? [""] : files;
      for (const start of starts) {
        if (isRecursive && start !== "-") call.search(start || ".", walkOf(call, start));
        else call.use("reads", start);
      }
      call.output = keptLines(call, `${MATCHING} -e --regexp -m --max-count`, starts);
      if (call.has(NAMING) && starts.length > 0 && !call.has("-c --count --color --colour")) {
        const how = (start: string): Walk => (isRecursive ? walkOf(call, start) : { maxDepth: 0 });
        call.output = pathsBelow(call, starts, how, call.has("-Z --null"));
      }
    },
    examples: {
      "grep -n -A3 .env todo.txt": "reads todo.txt",
      "grep -e a .env": "reads .env",
      "grep -f .env todo.txt": "reads .env; reads todo.txt",
      "grep -rn a lib": "reads lib/**",
      "grep -r a": "reads ./**; reads .env",
      "grep -r a --include='*.js' .": "reads ./**",
      "grep -r a --include='.e[n]v' .": "reads ./**; reads .env",
      "grep -r a --exclude='.env*' .": "reads ./**",
      "grep -r a --exclude=.env --include='*v' .": "reads ./**; reads .env",
      "grep -r a --exclude=b --include='*.js' .": "reads ./**; reads .env",
      "grep -R a --include='*.txt' --exclude-dir=.ssh --exclude-dir=notes .": "reads ./**; reads ~/**",
      "grep -rl a lib | xargs rm": "reads lib/**; deletes lib/main.js; deletes lib/util.js",
      "grep lib/* todo.txt": "opaque; reads lib/util.js; reads todo.txt",
      "grep -d recurse a": "reads a; forced -d",
    },
  },
};
