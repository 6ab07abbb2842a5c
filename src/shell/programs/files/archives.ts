import type { Call } from "../../call";
import type { Table } from "../../program";
import { READER } from "../operands";

const TO_OUTPUT = "-c --stdout --to-stdout -l --list -t --test";

function readArchive(call: Call, word: string): void {
  // GNU tar takes `host:file` to be on another machine.
  if (word.includes(":")) call.unknown("uses an archive that may be on another machine");
  else call.use("reads", word);
}

export const ARCHIVES: Table = {
  "zcat gzcat bzcat xzcat zstdcat": { ...READER, flags: "-f -q", examples: { "zcat a.gz": "reads a.gz" } },
  "gzip gunzip bzip2 bunzip2 xz unxz": {
    ...READER,
    flags: `${TO_OUTPUT} -NUM -d --decompress -k --keep -n -q -v --fast --best`,
    refine(call) {
      if (!call.has(TO_OUTPUT) && call.operands.length > 0) call.power = "exact";
    },
    examples: { "gzip -dc a.gz": "reads a.gz", "gzip -9 todo.txt": "reads todo.txt; exact" },
  },
  // What an archive holds decides what unpacking it writes, so only listing is understood.
  "tar gtar bsdtar": {
    power: "known",
    flags: "-t --list -x --extract -c --create -v --verbose -z --gzip -j --bzip2 -J --xz --zstd -p --wildcards",
    data: "--exclude --strip-components",
    mentions: "-f --file -C --directory",
    operands: ["data"],
    refine(call) {
      const [first = "", archive] = call.operands;
      // In the old form, the first word holds the letters without a dash.
      const isOld = call.parsed.operands[0] === 1;
      const lists = isOld ? /^(?=.*t)[tvzjJ]+f$/.test(first) && call.parsed.operands[1] === 2 : call.has("-t --list");
      if (lists && !call.has("-x --extract -c --create")) {
        for (const word of [...(isOld ? [archive!] : []), ...call.values("-f --file")]) readArchive(call, word);
        return;
      }
      call.power = "exact";
      const packs = isOld ? first.includes("c") : call.has("-c --create");
      if (packs && !isOld) for (const word of call.values("-f --file")) call.use("writes", word);
      for (const word of call.operands.slice(Number(isOld))) call.use(packs ? "searches" : "mentions", word);
    },
    examples: {
      "tar -tzf a.tgz": "reads a.tgz",
      "tar tvf a.tar": "reads a.tar",
      "tar -tf host:a.tar": "opaque",
      "tar -xzf a.tgz -C lib": "exact",
      "tar -czf a.tgz .": "writes a.tgz; reads ./**; reads .env; exact",
      "tar -tf a.tar --to-command=regen": "reads a.tar; forced --to-command=regen",
    },
  },
  "unzip zipinfo": {
    power: "known",
    ordered: true,
    flags: "-l -p -t -v -q -Z -1 -o -n -j",
    writes: "-d",
    operands: ["reads", "data"],
    refine(call) {
      const onlyReads = call.has("-l -p -t -v") || call.words[1]?.startsWith("-Z") || call.words[0]!.endsWith("info");
      // It expands a glob in the archive's name itself.
      if (!onlyReads || /[*?[]/.test(call.operands[0] ?? "") || call.operands.some((word) => word.startsWith("-"))) {
        call.power = "exact";
      }
    },
    examples: { "unzip -l a.zip": "reads a.zip", "unzip -o a.zip": "reads a.zip; exact" },
  },
  zip: {
    power: "exact",
    flags: "-r -q -j -NUM",
    data: "-x",
    operands: ["writes", "searches"],
    examples: { "zip -r a.zip lib": "writes a.zip; reads lib/**; exact" },
  },
};
