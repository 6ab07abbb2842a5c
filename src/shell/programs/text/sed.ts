import { isUnknown, NUMBER, withDigits } from "../../../policy/words";
import type { Call } from "../../call";
import type { Table } from "../../program";
import { scriptAndFiles } from "../operands";
import { scanSed } from "./sed-script";

const IN_PLACE = "-i --in-place";

function edit(call: Call, file: string): void {
  const { findings, folder } = call;
  findings.file("write", file, folder);
  // It puts a file in the place of a link.
  const entry = findings.locate(file, folder, true);
  if (entry?.stats?.isSymbolicLink()) findings.add(findings.effectOn("write", entry));
  for (const suffix of call.values(IN_PLACE).filter(Boolean)) {
    if (/[*/]/.test(suffix)) call.unknown("keeps sed's backups in another place");
    else findings.file("write", file + suffix, folder);
  }
}

function refine(call: Call): void {
  const { words, parsed, findings } = call;
  // GNU takes the empty suffix of macOS's `-i ''` for the script, and so the script for one more file.
  const hasEmptySuffix = call.operands[0] === "" && /^-\w*i$/.test(words[parsed.operands[0]! - 1]!);
  const [first, files] = scriptAndFiles(call, "-e --expression -f --file", call.operands.slice(Number(hasEmptySuffix)));
  const script = first ?? call.values("-e --expression").join("\n");
  const opened = isUnknown(script) ? undefined : scanSed(withDigits(script));
  // A computed number may be part of a file's name.
  const hidesName = script.includes(NUMBER) && opened?.reads.concat(opened.writes).length !== 0;
  if (!opened || hidesName) call.unknown("runs a sed script that may do more than edit text");
  for (const file of opened?.reads ?? []) findings.file("read", file, call.folder);
  for (const file of opened?.writes ?? []) findings.file("write", file, call.folder);
  const isAlsoFile = hasEmptySuffix && first !== undefined && call.locate(first)?.stats !== undefined;
  for (const file of isAlsoFile ? [first, ...files] : files) {
    call.use("reads", file);
    if (call.has(IN_PLACE)) edit(call, file);
  }
}

export const SED: Table = {
  "sed gsed": {
    power: "known",
    flags: "-n --quiet --silent -E -r --regexp-extended -s --separate -u --unbuffered -z --null-data --sandbox",
    data: "-e --expression -i? --in-place?",
    reads: "-f --file",
    forces: "-f --file",
    operands: ["data"],
    refine,
    bsd: {
      ordered: true,
      data: "-e --expression -i --in-place?",
      examples: {
        "sed -i '' s/a/b/ todo.txt": "reads todo.txt; writes todo.txt",
        "sed -i.bak -e s/a/b/ todo.txt": "reads todo.txt; writes todo.txt; writes todo.txt.bak",
      },
    },
    examples: {
      "sed -n '1,20p;/we/,+3{s/[^/]*$/w e/g;p}' todo.txt": "reads todo.txt",
      "sed -e ':a;N;$!ba' -e '$a w x' todo.txt": "reads todo.txt",
      "sed -i s/a/b/ new.txt": "reads new.txt; writes new.txt",
      "sed -i '' s/a/b/ todo.txt": "reads todo.txt; writes todo.txt",
      "sed -ie 1d todo.txt": "reads todo.txt; writes todo.txt; writes todo.txte",
      "sed 's/a/b/w out' todo.txt": "writes out; reads todo.txt",
      "sed '1r .env' todo.txt": "reads .env; reads todo.txt",
      "sed 's/a/b/e' todo.txt": "opaque; reads todo.txt",
      "sed '1e regen' todo.txt": "opaque; reads todo.txt",
      "sed -f tools/make.sh todo.txt": "reads tools/make.sh; reads todo.txt; forced -f",
    },
  },
};
