import type { Found, Walk } from "../../paths/walk";
import type { Table } from "../program";
import { alsoRuns } from "./group";
import { hasOnly, scriptAndFiles } from "./operands";
import { fitsName } from "./search/filters";
import { depthOf, pathsBelow } from "./search/reach";
import { RIPGREP } from "./search/ripgrep";

const FD_FLAGS =
  "-H --hidden -I --no-ignore --no-ignore-vcs -u --unrestricted -s --case-sensitive -i --ignore-case -g --glob --regex -F --fixed-strings -p --full-path -L --follow -0 --print0 -1 --prune --one-file-system";
const FD_FILTERS =
  "-e --extension -t --type -d --max-depth --min-depth --exact-depth -E --exclude -S --size --changed-within --changed-before --max-results --and -o --owner -j --threads";

export const SEARCH: Table = {
  rg: RIPGREP,
  // Its own reading of ignore files is loose, so none is counted on.
  ag: {
    power: "known",
    flags:
      "-i --ignore-case -s --case-sensitive -S --smart-case -w --word-regexp -Q --literal -F -v --invert-match -l --files-with-matches -L -c --count -o --only-matching --numbers --nonumbers --column --nocolor --color --nogroup --group --noheading --heading --nofilename --filename --vimgrep --silent --stats -U --skip-vcs-ignores --hidden -u --unrestricted -f --follow",
    data: "-A? -B? -C? --after? --before? --context? -G --file-search-regex --ignore --ignore-dir --depth -m --max-count",
    operands: ["data"],
    refine(call) {
      // A number after one of these is its value.
      const operands = call.parsed.operands
        .filter(
          (at) =>
            !/^-([A-Za-z]*[ABC]|-after|-before|-context)$/.test(call.words[at - 1]!) || !/^\d+$/.test(call.words[at]!),
        )
        .map((at) => call.words[at]!);
      const [, files] = scriptAndFiles(call, "", operands);
      const how = { followsLinks: call.has("-f --follow"), skipsHidden: !call.has("--hidden -u --unrestricted") };
      for (const start of files.length > 0 ? files : ["."]) call.search(start, how);
    },
    examples: {
      "ag -C 2 TOKEN lib": "reads lib/**",
      "ag -u --context 2 TOKEN": "reads ./**; reads .env",
      "ag -u TOKEN": "reads ./**; reads .env",
      "ag --pager=regen a lib": "reads lib/**; forced --pager=regen",
    },
  },
  "fd fdfind": {
    power: "known",
    flags: `${FD_FLAGS} -a --absolute-path -q --quiet --has-results --show-errors`,
    data: `${FD_FILTERS} -c --color --strip-cwd-prefix?`,
    forces: "-x --exec -X --exec-batch",
    operands: ["data"],
    refine(call) {
      const running = call.parsed.options.find(({ forces }) => forces);
      if (running) {
        const words = call.words.slice(running.at + 1);
        alsoRuns(call, words.includes(";") ? words.slice(0, words.indexOf(";")) : words);
        return call.unknown("runs a program on each file that fd finds");
      }
      const [, folders] = scriptAndFiles(call, "");
      const isOpen = call.has("-u --unrestricted -I --no-ignore --no-ignore-vcs");
      const how: Walk = {
        followsLinks: call.has("-L --follow"),
        skipsHidden: !call.has("-H --hidden -u --unrestricted --no-ignore-vcs"),
        ignoreFiles: isOpen ? undefined : [".fdignore", ".ignore", ".gitignore"],
        maxDepth: call.has("--exact-depth") ? undefined : depthOf(call, "-d --max-depth"),
      };
      for (const start of folders.length > 0 ? folders : ["."]) call.search(start, { ...how, namesOnly: true });
      if (!hasOnly(call, `${FD_FLAGS} ${FD_FILTERS}`)) return;
      const endings = call.values("-e --extension").map((extension) => `*${extension.replace(/^\.+/, "")}`);
      const takes = ({ name }: Found): boolean =>
        endings.length === 0 || endings.some((ending) => fitsName(ending, name, true) !== false);
      call.output = pathsBelow(call, folders.length > 0 ? folders : [""], () => how, call.has("-0 --print0"), takes);
    },
    examples: {
      "fd -H main lib": "lists lib/**",
      "fd -e js | xargs wc -l": "lists ./**; reads lib/main.js; reads lib/util.js",
      "fd -x rm": "opaque; forced -x",
    },
  },
};
