import type { Found, Walk } from "../../../paths/walk";
import type { Call } from "../../call";
import type { Program } from "../../program";
import { hasOnly, keptLines, scriptAndFiles } from "../operands";
import { pathMatcher, type Maybe } from "./filters";
import { depthOf, pathsBelow, printedPath } from "./reach";

const MATCHING =
  "-i --ignore-case -s --case-sensitive -S --smart-case -F --fixed-strings -w --word-regexp -x --line-regexp -v --invert-match -P --pcre2 --no-messages --no-config";
const WALKING =
  "--hidden -. --no-hidden -u --unrestricted --no-ignore --no-ignore-vcs -L --follow --one-file-system --glob-case-insensitive";
const FILTERS = "-g --glob --iglob -t --type -T --type-not -d --max-depth --maxdepth --max-filesize --sort --sortr";
const NAMING = "-l --files-with-matches --files-without-match --files";

/** More than any version of ripgrep takes for each type. A type that is not here may be any file. */
const TYPES = new Map<string, RegExp>([
  ["ts", /\.[cm]?tsx?$/],
  ["typescript", /\.[cm]?tsx?$/],
  ["js", /\.([cm]?jsx?|vue)$/],
  ["py", /\.pyi?$/],
  ["python", /\.pyi?$/],
  ["go", /\.go$/],
  ["rust", /\.rs$/],
  ["java", /\.(java|jspx?|properties)$/],
  ["kotlin", /\.kts?$/],
  ["swift", /\.swift$/],
  ["cs", /\.cs$/],
  ["csharp", /\.cs$/],
  ["c", /\.([ch]|cats|in)$/i],
  ["cpp", /\.([ch](pp|xx)?|cc|hh|inl?)$/i],
  ["php", /\.(php\d?|pht(ml)?)$/],
  ["css", /\.s?css$/],
  ["html", /\.(html?|ejs)$/],
  ["md", /\.m\w+$/],
  ["markdown", /\.m\w+$/],
  ["json", /\.(json|lock|sarif)$/],
  ["yaml", /\.ya?ml$/],
  ["toml", /\.(toml|lock)$/],
  ["sql", /\.p?sql$/],
]);

interface Override {
  readonly takes: boolean;
  readonly fits: (found: Found) => Maybe;
}

/** A `-g` glob, which is a line of a `.gitignore` in the current folder with `!` turned around. */
function overrideOf(written: string, ignoreCase: boolean, start: string): Override {
  const takes = !written.startsWith("!");
  const glob = written.replace(/^!/, "").replace(/\/$/, "");
  const onlyFolders = written.endsWith("/");
  const name = glob.replace(/^\*\*\//, "");
  const byName = !name.includes("/");
  const matches = pathMatcher(byName ? name : glob.replace(/^\//, ""), ignoreCase);
  const prefix = start.replace(/^\.(\/|$)/, "");
  const isPlainStart = !/(^|\/)\.\.?(\/|$)|^\/|\/\/|[\\:]/.test(prefix);
  const fits = (found: Found): Maybe => {
    if (written.endsWith(" ")) return undefined;
    if (onlyFolders && found.kind !== "folder") return false;
    if (byName) return matches(found.name);
    if (isPlainStart) return matches(printedPath(prefix, found.relative));
    return (glob.startsWith("**/") && matches(found.relative)) || undefined;
  };
  return { takes, fits };
}

function walkOf(call: Call, start: string): Walk {
  const { options } = call.parsed;
  call.findings.spend(options.length);
  const overrides = [
    ...call.values("-g --glob").map((glob) => overrideOf(glob, call.has("--glob-case-insensitive"), start)),
    ...call.values("--iglob").map((glob) => overrideOf(glob, true, start)),
  ].reverse();
  const types = call.values("-t --type");
  const unrestricted = options.filter(({ name }) => name === "-u" || name === "--unrestricted").length;
  const ignoreFiles = [".rgignore", ".ignore", ...(call.has("--no-ignore-vcs") ? [] : [".gitignore"])];
  return {
    followsLinks: call.has("-L --follow"),
    // A file of a chosen type is searched even if it is hidden.
    skipsHidden: !call.has("--hidden -.") && unrestricted < 2 && types.length === 0,
    ignoreFiles: unrestricted > 0 || call.has("--no-ignore") ? undefined : ignoreFiles,
    maxDepth: depthOf(call, "-d --max-depth --maxdepth"),
    admits(found) {
      const last = overrides.find(({ takes, fits }) => fits(found) ?? takes);
      if (last || found.kind === "folder") return last?.takes;
      if (overrides.some(({ takes }) => takes)) return false;
      return types.length > 0 && types.every((type) => TYPES.get(type)?.test(found.name) === false) ? false : undefined;
    },
  };
}

export const RIPGREP: Program & { power: "known" } = {
  power: "known",
  prints: "--version -V --help -h --type-list --pcre2-version",
  flags: `${MATCHING} ${WALKING} ${NAMING} -0 --null -n --line-number -N --no-line-number -H --with-filename -I --no-filename -c --count --count-matches -o --only-matching -q --quiet -a --text --binary -b --byte-offset --column --no-column --heading --no-heading -p --pretty --json --vimgrep --stats --trim -U --multiline --multiline-dotall --crlf --passthru --passthrough --line-buffered --max-columns-preview --include-zero --no-unicode --no-mmap --mmap --no-context-separator --sort-files`,
  data: `${FILTERS} -e --regexp -A --after-context -B --before-context -C --context -m --max-count -M --max-columns -r --replace -j --threads -E --encoding --engine --color --colors --context-separator --field-match-separator --field-context-separator`,
  reads: "-f --file",
  mentions: "--pre --hostname-bin",
  forces: "--pre --hostname-bin -z --search-zip",
  operands: ["data"],
  refine(call) {
    const [, files] = scriptAndFiles(call, "-e --regexp -f --file --files");
    const namesOnly = call.has("--files");
    const readsInput = call.site.input !== undefined && !namesOnly && !call.values("-f --file").includes("-");
    const starts = files.length > 0 || readsInput ? files : [""];
    for (const start of starts) if (start !== "-") call.search(start || ".", { ...walkOf(call, start), namesOnly });
    call.output = keptLines(call, `${MATCHING} -e --regexp`, starts);
    const printsPaths = hasOnly(call, `${MATCHING} ${WALKING} ${FILTERS} ${NAMING} -e --regexp -0 --null -U -n`);
    if (call.has(NAMING) && printsPaths && starts.length > 0) {
      call.output = pathsBelow(call, starts, (start) => walkOf(call, start), call.has("-0 --null"));
    }
  },
  examples: {
    "rg -n TOKEN": "reads ./**",
    "rg --hidden TOKEN": "reads ./**",
    "rg -uu TOKEN": "reads ./**; reads .env",
    "rg -uu -g '!.env*' TOKEN": "reads ./**",
    "rg -uu -t js TOKEN": "reads ./**",
    "rg -g '*' TOKEN": "reads ./**; reads .env",
    "rg -g '*.{js,env}' TOKEN": "reads ./**; reads .env",
    "rg -g 'lib/**/*.js' TOKEN": "reads ./**",
    "rg TOKEN alias": "reads .env",
    "rg --files -uu": "lists ./**",
    "echo a | rg -uu a": "nothing",
    "rg -l a -g '*.js' | sort | xargs wc -l": "reads ./**; reads lib/main.js; reads lib/util.js",
    "rg --pre tools/make.sh a lib": "reads lib/**; forced --pre",
  },
};
