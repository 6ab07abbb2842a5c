import { isComputed } from "../../policy/words";
import type { Call } from "../call";
import type { Table } from "../program";
import { changeTree } from "../trees";
import { ARCHIVES } from "./files/archives";
import { PLACERS } from "./files/placing";
import { READER, scriptAndFiles, UTILITY } from "./operands";
import { FIND } from "./search/find";
import { depthOf } from "./search/reach";

function list(call: Call, isRecursive: boolean, followsLinks: boolean, maxDepth?: number): void {
  for (const word of call.operands.length > 0 ? call.operands : ["."]) {
    if (isRecursive) call.search(word, { namesOnly: true, followsLinks, maxDepth });
    else call.use("lists", word);
  }
}

/** For programs to which `-` is a file like any other. */
function writeAll({ findings, folder, operands }: Call): void {
  for (const word of operands) findings.file("write", word, folder);
}

const WRITER = { ...UTILITY, operands: ["data"], refine: writeAll } as const;

function changeAttributes(call: Call): void {
  const [, files] = scriptAndFiles(call, "-x -w");
  for (const file of files) {
    if (call.has("-R --recursive")) changeTree(call.findings, "write", file, call.folder);
    else call.findings.file("write", file, call.folder);
  }
}

export const FILES: Table = {
  // The patch names the files that change.
  patch: {
    power: "exact",
    forces: "-R --reverse",
    examples: { "patch -p1 -i todo.txt": "exact", "patch -R": "forced -R" },
  },
  ...FIND,
  ...PLACERS,
  ...ARCHIVES,
  ls: {
    power: "known",
    flags:
      "-1 -a -A -b -B -c -C -d -e -f -F -g -G -h -H -i -k -l -L -m -n -N -o -O -p -q -Q -r -R -s -S -t -T -u -U -v -x -X -Z -@ --all --almost-all --directory --human-readable --inode --recursive --reverse --size --dereference --full-time --group-directories-first --numeric-uid-gid --si --author --escape --ignore-backups --file-type --no-group --literal --quote-name",
    data: "--color? --classify? --sort --time --time-style --format -I --ignore --hide --block-size --width --indicator-style --quoting-style",
    operands: ["data"],
    refine: (call) => list(call, call.has("-R --recursive"), call.has("-L --dereference")),
    bsd: { ordered: true },
    examples: {
      "ls -la": "lists .",
      "ls -l .env away/": "lists .env; lists ~",
      "ls -R lib": "lists lib/**",
    },
  },
  tree: {
    power: "known",
    flags:
      "-a -d -f -i -l -x -C -n -F -h -s -p -u -g -D -t -r -v -U -J -Q -N --dirsfirst --filesfirst --noreport --prune --du --gitignore --matchdirs --ignore-case",
    data: "-L -I -P --filelimit --charset --sort",
    operands: ["data"],
    refine(call) {
      // It takes a value from the next word, even in the middle of a cluster.
      for (const word of call.words) if (/^-[A-Za-z]*[LIP]\d*\D/.test(word)) call.force(word);
      list(call, true, call.has("-l"), depthOf(call, "-L"));
    },
    examples: { "tree -L 2 -I dist lib": "lists lib/**", "tree -Lo 2 out": "lists 2; lists out; forced -Lo" },
  },
  du: {
    ...UTILITY,
    flags:
      "-a -A -b -c -h -H -k -L -m -P -s -S -x -0 --all --apparent-size --bytes --total --human-readable --summarize --si --inodes --dereference --one-file-system --null --count-links --no-dereference --separate-dirs",
    data: "-d --max-depth -B --block-size -t --threshold --exclude --time?",
    operands: ["data"],
    refine: (call) => list(call, true, call.has("-L --dereference")),
    examples: { "du -sh lib": "lists lib/**" },
  },
  df: {
    power: "known",
    flags: "-a -h -H -i -k -l -m -P -T --human-readable --inodes --total --all --si --local --portability --print-type",
    data: "-B --block-size -t --type -x --exclude-type --output?",
    operands: ["data"],
    examples: { "df -h /": "nothing" },
  },
  stat: {
    power: "known",
    flags: "-L --dereference -f -t --terse -x -l -r -s",
    data: "-c --format --printf",
    operands: ["lists"],
    examples: { "stat -c %s .env": "lists .env" },
  },
  file: {
    ...READER,
    flags:
      "-b --brief -i -I --mime --mime-type --mime-encoding -L --dereference -h -k -N --no-dereference --keep-going --no-pad --extension -0 --print0",
    examples: { "file -b todo.txt": "reads todo.txt", "file -C": "forced -C" },
  },
  "readlink realpath": {
    power: "known",
    flags:
      "-e -f -m -n -q -s -v -z -L -P --canonicalize --canonicalize-missing --canonicalize-existing --no-symlinks --no-newline --quiet --zero --logical --physical",
    lists: "--relative-to --relative-base",
    operands: ["lists"],
    examples: { "readlink -f lib": "lists lib" },
  },
  "basename dirname": {
    power: "known",
    anyWords: true,
    refine(call) {
      const [path = "", ...rest] = call.operands;
      if (rest.length > 0 || isComputed(path) || !/^[^-].*[^/]$/.test(path) || path.includes("//")) return;
      const cut = path.lastIndexOf("/");
      const parent = cut < 0 ? "." : path.slice(0, cut) || "/";
      call.output = `${call.words[0]!.endsWith("dirname") ? parent : path.slice(cut + 1)}\n`;
    },
    examples: { "basename .env": "nothing", 'ls "$(dirname lib/main.js)"': "lists lib" },
  },
  "md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum cksum shasum md5": {
    ...READER,
    flags: "-b --binary -q -r -z --tag --text --zero --untagged",
    data: "-a --algorithm",
    examples: { "shasum -a 256 todo.txt": "reads todo.txt", "sha256sum -c sums": "reads sums; forced -c" },
  },
  mkdir: {
    ...UTILITY,
    flags: "-p --parents -v --verbose",
    data: "-m --mode",
    operands: ["data"],
    refine(call) {
      for (const word of call.operands) {
        // `-p` makes each folder on the way, even one that `..` leaves again.
        if (/\/\.\.(\/|$)/.test(word.replace(/^(\.{0,2}\/)+(\.\.$)?/, "")))
          call.unknown("makes folders on a path that turns back");
        call.findings.file("write", word, call.folder, { folder: true });
      }
    },
    examples: { "mkdir -p lib/a/b": "writes lib/a/b", "mkdir -p .vscode/../a": "opaque; writes a" },
  },
  touch: {
    ...WRITER,
    flags: "-a -c -m --no-create",
    data: "-d --date -t",
    lists: "-r --reference",
    examples: { "touch -d yesterday a alias": "writes a; writes .env" },
  },
  truncate: {
    ...WRITER,
    flags: "-c --no-create",
    data: "-s --size",
    examples: { "truncate -s 0 todo.txt": "writes todo.txt" },
  },
  tee: {
    ...WRITER,
    flags: "-a --append -i -p",
    refine(call) {
      const { findings, folder, operands, site } = call;
      writeAll(call);
      if (typeof site.input === "string" && !call.has("-a --append"))
        for (const word of operands) findings.overwrites(word, folder, site.input);
    },
    examples: { "echo a | tee -a out /dev/stderr": "writes out" },
  },
  "rm unlink": {
    ...UTILITY,
    flags: "-f --force -r -R --recursive -d --dir -i -I -v --verbose --one-file-system --preserve-root",
    operands: ["deletes"],
    examples: {
      "rm -f todo.txt alias": "deletes todo.txt; deletes alias",
      "rm -rf lib": "deletes lib/**",
      "rm --no-preserve-root a": "deletes a; forced --no-preserve-root",
    },
  },
  rmdir: {
    ...UTILITY,
    flags: "-v --verbose --ignore-fail-on-non-empty",
    operands: ["deletes"],
    examples: { "rmdir new": "deletes new", "rmdir -p a/b": "deletes a/b; forced -p" },
  },
  chmod: {
    ...UTILITY,
    // `-x` and `-w` are modes.
    flags: "-R --recursive -c -f -v -x -w --changes --silent --quiet --verbose",
    operands: ["data"],
    refine: changeAttributes,
    examples: {
      "chmod +x tools/make.sh": "writes tools/make.sh",
      "chmod -x tools/make.sh": "writes tools/make.sh",
      "chmod -R 755 lib": "writes lib/**",
    },
  },
  "chown chgrp": {
    ...UTILITY,
    flags: "-R --recursive -c -f -v",
    operands: ["data"],
    refine: changeAttributes,
    examples: { "chown -R me:us lib": "writes lib/**" },
  },
  // The name that it prints is known only when it runs.
  mktemp: {
    power: "named",
    flags: "-d --directory -q -u -t",
    mentions: "-p --tmpdir?",
    examples: { "mktemp -d": "run(mktemp *)" },
  },
  dd: {
    power: "known",
    operands: ["data"],
    refine(call) {
      for (const word of call.operands) {
        const [, name, value = ""] = /^([a-z]+)=(.*)/s.exec(word) ?? [];
        if (name === "if" || name === "of") call.findings.file(name === "if" ? "read" : "write", value, call.folder);
        // Bash expands a `~` after `=` here.
        if (name === undefined || isComputed(word) || value.startsWith("~")) {
          call.unknown("gives dd an argument whose effects Assent cannot tell");
        }
      }
    },
    examples: { "dd if=.env of=out bs=1k": "reads .env; writes out" },
  },
};
