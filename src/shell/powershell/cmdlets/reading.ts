import { isComputed } from "../../../policy/words";
import { PATHS, type Cmdlets, type Use } from "../cmdlet";
import { ANYTHING, isPlain, itemsOf, texts } from "../values";
import type { State } from "../state";
import { itemsAt, listChildren } from "./listing";

const ON_PATHS = { values: `${PATHS} Filter Include Exclude`, positions: "Path", input: "paths" } as const;

/** Where the folder is not there, the line goes on from the old one. */
function changeFolder(use: Use, pushed: State["pushed"]): void {
  const { state } = use.context;
  const [path, other] = use.paths();
  // `-` and `+` go through the history, and what no path means depends on the version.
  const isOne = other === undefined && (use.value("Path") ?? use.value("LiteralPath"))?.kind === "texts";
  const place = isOne && path && !/^[-+]$/.test(path) ? use.call.locate(path) : undefined;
  const isCertain =
    place?.stats?.isDirectory() && /^\S+\s+(-(Literal)?Path\s+)?[^\s-]\S*$/i.test(use.site.findings.part);
  const entered = { ...state, pushed, folder: place && { spelled: place.spelled, real: place.real } };
  // Push-Location may have pushed before it failed.
  const stayed = pushed === state.pushed ? [state] : [state, { ...state, pushed }];
  use.outcome = { ok: [entered], failed: isCertain ? [] : stayed };
}

export const READING: Cmdlets = {
  "Get-ChildItem": {
    ...ON_PATHS,
    aliases: "gci dir",
    windowsAliases: "ls",
    switches: "Recurse|s|r Force Name FollowSymlink Directory|ad File|af Hidden|ah|h",
    values: `${ON_PATHS.values} Depth Attributes`,
    positions: "Path Filter",
    refine: listChildren,
    examples: {
      "dir -Force": "lists .",
      "gci lib -r": "lists lib/**",
      "gci Env:": "reads $*",
      "gci HKLM:/Software": "opaque",
      "gci lib | gc": "lists lib; reads lib/main.js; reads lib/util.js",
      "gci -Recurse -Filter *.md | gc": "lists ./**; reads README.md",
      "gci -Recurse -Include memo* -File | gc": "lists ./**; reads vault/memo.txt",
      "gci memo.txt -Recurse | del": "lists memo.txt; lists ./**; deletes memo.txt; deletes vault/memo.txt",
      "gci lib -Name | gc": "lists lib; opaque",
    },
  },
  "Get-Item": {
    ...ON_PATHS,
    aliases: "gi",
    switches: "Force",
    role: "lists",
    refine: (use) => (use.output = itemsAt(use, use.paths({ reads: true }))),
    examples: {
      "gi .env | gc": "lists .env; reads .env",
      "gi env:TOKEN": "reads $TOKEN",
      "gi env:PATH | Set-Content -Value a": "opaque",
    },
  },
  "Get-Content": {
    ...ON_PATHS,
    aliases: "gc type",
    windowsAliases: "cat",
    switches: "Raw Force Wait AsByteStream",
    values: `${ON_PATHS.values} TotalCount|First|Head Tail|Last ReadCount Encoding Delimiter`,
    role: "reads",
    examples: {
      "GET-CONTENT -tot 2 -Path:todo.txt,lib\\main.js": "reads todo.txt; reads lib/main.js",
      "gc .E*": "reads .env",
      "gc -LiteralPath .e*": "reads .e*",
      "gc ~/diary.txt": "reads ~/diary.txt",
      "gc away/../todo.txt": "reads todo.txt",
      "'.env' | gc": "reads .env",
      "gc Function:prompt": "opaque",
      "gc todo.txt -OutVariable x": "opaque; reads todo.txt; reads x",
    },
  },
  "Select-String": {
    aliases: "sls",
    switches: "SimpleMatch CaseSensitive Quiet List NotMatch AllMatches Raw NoEmphasis",
    values: `${PATHS} Pattern Include Exclude Encoding Context`,
    positions: "Pattern Path",
    input: "data",
    refine(use) {
      // It searches text that is piped to it, but opens a file.
      const named = use.has("Path", "LiteralPath") || !use.input ? use.paths({ reads: true }) : [];
      for (const path of [...named, ...(use.input && !isPlain(use.input) ? use.piped() : [])]) use.use("reads", path);
    },
    examples: {
      "sls one *.txt": "reads todo.txt",
      "'.env' | sls env": "nothing",
      "gi .env | sls T": "lists .env; reads .env",
      "gi .env | group Name | % { $_.Group } | sls T": "lists .env; opaque",
    },
  },
  "Get-FileHash": {
    ...ON_PATHS,
    values: `${PATHS} Algorithm`,
    positions: "Path Algorithm",
    role: "reads",
    examples: { "Get-FileHash todo.txt MD5": "reads todo.txt" },
  },
  "Import-Csv": {
    ...ON_PATHS,
    aliases: "ipcsv",
    values: `${PATHS} Delimiter Header Encoding`,
    role: "reads",
    examples: { "Import-Csv todo.txt": "reads todo.txt" },
  },
  "Test-Path": {
    ...ON_PATHS,
    values: `${ON_PATHS.values} PathType|Type`,
    role: "lists",
    examples: { "Test-Path .env -PathType Leaf": "lists .env" },
  },
  "Resolve-Path": {
    ...ON_PATHS,
    aliases: "rvpa",
    switches: "Relative",
    values: PATHS,
    role: "lists",
    examples: { "Resolve-Path lib": "lists lib" },
  },
  "Join-Path": {
    values: "Path ChildPath",
    positions: "Path ChildPath",
    takesRest: true,
    refine(use) {
      const [parent, child] = [use.text("Path"), use.text("ChildPath")];
      // It fails on a drive that is not there.
      if (parent && child && use.given.size === 2 && !/^[^/\\]{2,}:/.test(parent)) {
        use.output = texts(`${parent.replace(/[/\\]$/, "")}/${child.replace(/^[/\\]/, "")}`);
      }
    },
    examples: { "gc (Join-Path lib main.js)": "reads lib/main.js" },
  },
  "Split-Path": {
    switches: "Parent Leaf",
    values: "Path",
    positions: "Path",
    input: "data",
    examples: { "Split-Path lib/main.js -Leaf": "nothing" },
  },
  "Get-Location": { aliases: "gl pwd", examples: { pwd: "nothing" } },
  "Set-Location": {
    aliases: "cd chdir sl",
    values: PATHS,
    positions: "Path",
    refine: (use) => changeFolder(use, use.context.state.pushed),
    examples: {
      "cd lib; gc main.js": "reads lib/main.js",
      "cd none; gc a": "reads none/a; reads a",
      "cd none && gc a": "reads none/a",
      "cd Env:; gc TOKEN": "opaque; reads TOKEN",
      "1 | % { cd lib }": "opaque",
    },
  },
  "Push-Location": {
    aliases: "pushd",
    values: PATHS,
    positions: "Path",
    refine: (use) => changeFolder(use, use.context.state),
    examples: { "pushd lib; gc main.js": "reads lib/main.js" },
  },
  "Pop-Location": {
    aliases: "popd",
    refine(use) {
      const { state } = use.context;
      const { folder, pushed } = state.pushed ?? state;
      use.outcome = { ok: [{ ...state, folder, pushed }], failed: use.given.size > 0 ? [state] : [] };
    },
    examples: { "pushd lib; popd; gc todo.txt": "reads todo.txt" },
  },
  "Get-Command": {
    aliases: "gcm",
    switches: "All",
    values: "Name Verb Noun CommandType|Type",
    positions: "Name",
    refine(use) {
      const names = itemsOf(use.value("Name") ?? texts());
      // What it gives for a script has the script's text.
      if (names.some((name) => isComputed(name) || /[/\\:]/.test(name))) use.call.unknown("looks into a script");
      use.output = ANYTHING;
    },
    examples: { "gcm git -ea SilentlyContinue": "nothing", "gcm ./a.ps1": "opaque" },
  },
};
