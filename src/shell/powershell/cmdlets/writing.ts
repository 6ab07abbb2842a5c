import { posix } from "node:path";
import { changeTree, copyTree, destinationOf } from "../../trees";
import { PATHS, type Cmdlet, type Cmdlets, type Use } from "../cmdlet";
import { ANYTHING } from "../values";

const FILTERED = `${PATHS} Filter Include Exclude`;
const CHANGING = "Force WhatIf|wi Confirm|cf";

const WRITES_CONTENT: Cmdlet = {
  switches: `${CHANGING} NoNewline`,
  values: `${PATHS} Value Encoding`,
  positions: "Path Value",
  role: "writes",
  input: "data",
};

const PLACES: Cmdlet = { values: `${FILTERED} Destination`, positions: "Path Destination", input: "paths" };

function place(use: Use, source: string, target: string, moves: boolean): void {
  const { findings, folder } = use.site;
  use.use("searches", source);
  copyTree(findings, source, target, folder);
  if (!moves) return;
  changeTree(findings, "delete", source, folder);
  const entry = findings.locate(source, folder, true);
  if (entry) findings.relinks(entry.real);
}

function copyOrMove(use: Use, moves: boolean): void {
  const { findings, folder } = use.site;
  const targets = use.pathsOf("Destination");
  // No destination, or one that turns out to be $null, is the current folder.
  if (targets.length === 0 || use.value("Destination")?.kind !== "texts") targets.push(".");
  for (const source of use.paths()) {
    for (const target of targets) {
      place(use, source, destinationOf(findings, source, target || ".", folder, {}), moves);
    }
  }
}

function create(use: Use, type: string): void {
  const { findings, folder } = use.site;
  // Any other type is a link.
  if (!/^(f(ile)?|d(ir(ectory)?)?)$/i.test(type)) use.call.unknown("makes a link, or an item of an unknown type");
  const [parents, names] = [use.paths(), use.pathsOf("Name", { literal: true })];
  if (names.some((name) => /^(\/|\w:)/.test(name))) use.call.unknown("gives -Name a whole path");
  for (const parent of parents.length > 0 ? parents : ["."]) {
    for (const path of names.length > 0 ? names.map((name) => `${parent || "."}/${name}`) : [parent]) {
      findings.file("write", path, folder, { folder: /^d/i.test(type) });
    }
  }
  use.output = ANYTHING;
}

/** A function that only Windows has. */
export const MKDIR: Cmdlet = {
  aliases: "md",
  switches: "Force",
  values: "Path Name",
  positions: "Path",
  refine: (use) => create(use, "Directory"),
};

export const WRITING: Cmdlets = {
  "Set-Content": {
    ...WRITES_CONTENT,
    oldAliases: "sc",
    examples: { "Set-Content a.txt 'x' -Enc utf8": "writes a.txt", "Set-Content Alias:git del": "opaque" },
  },
  "Add-Content": { ...WRITES_CONTENT, windowsAliases: "ac", examples: { "1 | Add-Content *.txt": "writes todo.txt" } },
  "Clear-Content": {
    aliases: "clc",
    switches: CHANGING,
    values: PATHS,
    positions: "Path",
    role: "writes",
    input: "paths",
    examples: { "clc todo.txt": "writes todo.txt" },
  },
  "Out-File": {
    switches: `${CHANGING} Append NoClobber NoNewline`,
    values: "FilePath|Path LiteralPath|PSPath|LP Encoding Width",
    positions: "FilePath Encoding",
    role: "writes",
    input: "data",
    examples: { "1 | Out-File a.txt utf8 -Append": "writes a.txt" },
  },
  "Tee-Object": {
    windowsAliases: "tee",
    switches: "Append",
    values: "FilePath|Path LiteralPath|PSPath|LP",
    positions: "FilePath",
    role: "writes",
    input: "passed",
    examples: { "1 | Tee-Object a.log": "writes a.log" },
  },
  "New-Item": {
    aliases: "ni",
    switches: CHANGING,
    values: "Path Name ItemType|Type Value|Target",
    positions: "Path",
    refine: (use) => create(use, use.text("ItemType") ?? "File"),
    examples: {
      "ni lib -Name a.js": "writes lib/a.js",
      "ni -ItemType Directory -Force out": "writes out",
      "ni a -Type SymbolicLink -Target .env": "opaque; writes a",
    },
  },
  "Remove-Item": {
    aliases: "ri del erase rd",
    windowsAliases: "rm rmdir",
    switches: `${CHANGING} Recurse`,
    values: FILTERED,
    positions: "Path",
    role: "deletes",
    input: "paths",
    examples: {
      "del lib -r -fo": "deletes lib/**",
      "gci lib | ? Name -like m* | del": "lists lib; deletes lib/main.js; deletes lib/util.js",
      "gc todo.txt | del": "reads todo.txt; opaque",
    },
  },
  "Copy-Item": {
    ...PLACES,
    aliases: "copy cpi",
    windowsAliases: "cp",
    switches: `${CHANGING} Recurse`,
    refine: (use) => copyOrMove(use, false),
    examples: {
      "copy .env lib": "reads .env; writes lib/.env",
      "copy lib out -Recurse": "reads lib/**; writes out/**",
    },
  },
  "Move-Item": {
    ...PLACES,
    aliases: "move mi",
    windowsAliases: "mv",
    switches: CHANGING,
    refine: (use) => copyOrMove(use, true),
    examples: { "move todo.txt -Dest a.txt": "reads todo.txt; writes a.txt; deletes todo.txt" },
  },
  "Rename-Item": {
    aliases: "ren rni",
    switches: CHANGING,
    values: `${PATHS} NewName`,
    positions: "Path NewName",
    refine(use) {
      const [name = "/"] = use.pathsOf("NewName", { literal: true });
      if (name.includes("/")) use.call.unknown("gives a file a new name that is not a plain one");
      for (const source of use.paths()) place(use, source, posix.join(posix.dirname(source), name), true);
    },
    examples: { "ren lib/main.js a.js": "reads lib/main.js; writes lib/a.js; deletes lib/main.js" },
  },
};
