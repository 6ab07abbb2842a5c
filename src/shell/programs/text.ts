import { COMPUTED } from "../../policy/words";
import type { Call } from "../call";
import type { Table } from "../program";
import { checkSingle, keptLines, READER, UTILITY } from "./operands";
import { GREP } from "./search/grep";
import { SCRIPTED } from "./text/scripted";
import { SED } from "./text/sed";

const SORTING =
  "-b -d -f -g -h -i -M -n -r -R -s -u -V --reverse --unique --numeric-sort --human-numeric-sort --general-numeric-sort --version-sort --ignore-case --stable --ignore-leading-blanks --dictionary-order --ignore-nonprinting --month-sort --random-sort";

/** For a program whose second operand is its output. */
function inputAndOutput(call: Call): void {
  for (const [index, word] of call.operands.entries()) {
    checkSingle(call, word);
    call.use(index === 0 ? "reads" : "writes", word);
  }
}

export const TEXT: Table = {
  ...GREP,
  ...SED,
  ...SCRIPTED,
  cat: {
    power: "known",
    flags:
      "-A -b -e -E -n -s -t -T -u -v --number --number-nonblank --squeeze-blank --show-all --show-ends --show-tabs --show-nonprinting",
    operands: ["reads"],
    refine(call) {
      // So that the usual `git commit -m "$(cat <<EOF …)"` is plain text.
      if (call.words.length === 1) call.output = call.site.input ?? COMPUTED;
    },
    examples: {
      "cat -n todo.txt lib/*.js": "reads todo.txt; reads lib/main.js; reads lib/util.js",
      "cat alias": "reads .env",
    },
  },
  "head tail": {
    ...READER,
    flags: "-NUM -q --quiet --silent -v --verbose -z --zero-terminated -f -F -r --retry",
    data: "-n --lines -c --bytes --follow? --pid -s --sleep-interval",
    refine: (call) => void (call.output = keptLines(call, "-NUM -n --lines")),
    bsd: { ordered: true, examples: { "head todo.txt -n .env": "reads todo.txt; reads -n; reads .env" } },
    examples: { "head -20 todo.txt": "reads todo.txt", "tail -n +2 -f .env": "reads .env" },
  },
  wc: {
    ...READER,
    flags: "-c -l -m -w -L --bytes --lines --chars --words --max-line-length",
    examples: { "wc -l todo.txt": "reads todo.txt", "wc --files0-from=.env": "reads .env; forced --files0-from=.env" },
  },
  nl: {
    ...READER,
    flags: "-p",
    data: "-b -d -f -h -i -l -n -s -v -w --body-numbering --number-format --number-separator --number-width --starting-line-number",
    examples: { "nl -ba -w 3 todo.txt": "reads todo.txt" },
  },
  sort: {
    ...READER,
    flags: `${SORTING} -c -C --check -m --merge -z --zero-terminated`,
    data: "-k --key -t --field-separator -S --buffer-size --parallel --sort",
    writes: "-o --output",
    refine: (call) => void (call.output = keptLines(call, `${SORTING} -k --key -t --field-separator`)),
    examples: {
      "sort -t: -k2,2nr todo.txt": "reads todo.txt",
      "sort -uo out todo.txt": "writes out; reads todo.txt",
      "sort --compress-program=regen": "forced --compress-program=regen",
    },
  },
  uniq: {
    ...UTILITY,
    flags: "-c -d -D -i -u -z --count --repeated --ignore-case --unique --zero-terminated",
    data: "-f -s -w --skip-fields --skip-chars --check-chars --all-repeated? --group?",
    operands: ["data"],
    refine(call) {
      inputAndOutput(call);
      call.output = keptLines(call, "-d -i -u");
    },
    examples: { "uniq -c todo.txt": "reads todo.txt", "uniq todo.txt out": "reads todo.txt; writes out" },
  },
  xxd: {
    power: "known",
    ordered: true,
    // It takes no clusters: `-ps` is `-p`.
    flags: "-a -b -e -E -i -p -ps -plain -r -u",
    data: "-c -g -l -o -s",
    operands: ["data"],
    refine(call) {
      const isOption = (at: number): boolean => /^-([a-zE]|ps|plain|[cglos][-+]?\d\w*)$/.test(call.words[at]!);
      for (const { at } of call.parsed.options) if (!isOption(at)) call.force(call.words[at]!);
      inputAndOutput(call);
    },
    examples: { "xxd -l 64 todo.txt": "reads todo.txt", "xxd -r todo.txt out": "reads todo.txt; writes out" },
  },
  cut: {
    ...READER,
    flags: "-n -s -w -z --complement --only-delimited --zero-terminated",
    data: "-b -c -d -f --bytes --characters --delimiter --fields --output-delimiter",
    examples: { "cut -d / -f1 todo.txt": "reads todo.txt" },
  },
  paste: {
    ...READER,
    flags: "-s -z --serial",
    data: "-d --delimiters",
    examples: { "paste -sd, - todo.txt": "reads todo.txt" },
  },
  join: {
    ...READER,
    flags: "-i --ignore-case --header --nocheck-order",
    data: "-1 -2 -a -e -j -o -t -v",
    examples: { "join -t, -1 2 a b": "reads a; reads b" },
  },
  comm: {
    ...READER,
    flags: "-1 -2 -3 -i -z --total --check-order --nocheck-order",
    examples: { "comm -12 a b": "reads a; reads b" },
  },
  column: {
    ...READER,
    flags: "-t -x -L -J --table --fillrows --keep-empty-lines --json",
    data: "-c -s -o --separator --output-separator -N --table-columns -R --table-right --output-width",
    examples: { "column -ts, todo.txt": "reads todo.txt" },
  },
  "fold fmt": {
    ...READER,
    flags: "-NUM -b -c -s -u --bytes --spaces",
    data: "-w --width",
    examples: { "fold -sw 80 todo.txt": "reads todo.txt" },
  },
  "expand unexpand": { ...READER, flags: "-NUM -a -i", data: "-t --tabs", examples: { "expand -t 2 a": "reads a" } },
  "rev tac tsort": { ...READER, examples: { "tac todo.txt": "reads todo.txt" } },
  shuf: {
    ...READER,
    flags: "-r -z",
    data: "-n --head-count -i --input-range",
    writes: "-o --output",
    examples: { "shuf -n 1 -o out todo.txt": "writes out; reads todo.txt" },
  },
  "tr seq expr printf yes factor numfmt cal": {
    power: "known",
    anyWords: true,
    examples: { "tr -d .env": "nothing", "seq -w 1 $(expr 1 + 2)": "nothing" },
  },
  // It has no way to open a file or start a program.
  bc: { ...READER, flags: "-l -q -s -w --mathlib --quiet", examples: { "echo 1+1 | bc -l": "nothing" } },
  diff: {
    power: "known",
    flags:
      "-a -b -B -c -d -e -E -i -n -N -p -q -r -s -t -T -u -w -y -Z --text --brief --recursive --new-file --minimal --normal --side-by-side --suppress-common-lines --report-identical-files --ignore-case --ignore-all-space --ignore-space-change --ignore-blank-lines --ignore-trailing-space --strip-trailing-cr --show-c-function --expand-tabs --no-dereference --left-column --initial-tab --ignore-tab-expansion --suppress-blank-empty --speed-large-files",
    data: "-U -C --unified? --context? --color? -W --width -x --exclude -I --ignore-matching-lines -F -L --label --old-line-format --new-line-format --unchanged-line-format --line-format --tabsize --show-function-line",
    reads: "-X --exclude-from",
    operands: ["data"],
    refine(call) {
      const skipped = call.values("-x --exclude");
      // Even without `-r`, it compares the files in a folder.
      const maxDepth = call.has("-r --recursive") ? undefined : 1;
      for (const word of call.operands.filter((each) => each !== "-")) {
        call.search(word, { followsLinks: true, maxDepth, admits: ({ name }) => !skipped.includes(name) });
      }
    },
    examples: {
      "diff -u todo.txt <(cat README.md)": "reads README.md; reads todo.txt",
      "diff -r lib vault": "reads lib/**; reads vault/**",
      "diff -N -x away . lib": "reads ./**; reads .env; reads lib/**",
    },
  },
  cmp: {
    ...READER,
    flags: "-b -l -s --silent --quiet --verbose --print-bytes",
    data: "-i -n --bytes --ignore-initial",
    examples: { "cmp -s todo.txt .env": "reads todo.txt; reads .env" },
  },
  od: {
    ...READER,
    flags: "-a -b -c -d -f -h -i -l -o -s -v -x",
    data: "-A -j -N -t -w? --address-radix --format --read-bytes --skip-bytes --width? --endian",
    examples: { "od -An -tx1 -c todo.txt": "reads todo.txt" },
  },
  "hexdump hd": {
    ...READER,
    flags: "-b -c -C -d -o -v -x --canonical",
    data: "-e -n -s --length --skip",
    reads: "-f",
    examples: { "hexdump -C -n 16 todo.txt": "reads todo.txt" },
  },
  strings: {
    ...READER,
    flags: "-NUM -a --all -d -f -o",
    data: "-n --bytes -t --radix -e --encoding",
    refine(call) {
      if (call.words.some((word) => word.startsWith("@"))) call.unknown("takes the words of strings from a file");
    },
    examples: { "strings -n 8 todo.txt": "reads todo.txt", "strings @a": "reads @a; opaque" },
  },
  "base64 base32": {
    ...READER,
    flags: "-d -D --decode -i --ignore-garbage",
    data: "-w --wrap",
    bsd: { flags: "-d -D --decode", reads: "-i --input", examples: { "base64 -i.env": "reads .env; forced -i.env" } },
    examples: { "base64 -w0 .env": "reads .env", "base64 -o out": "reads out; forced -o" },
  },
  iconv: {
    ...READER,
    flags: "-c -s -l --list",
    data: "-f -t --from-code --to-code",
    writes: "-o --output",
    refine(call) {
      // With a slash, an encoding is a file that describes one.
      for (const name of call.values("-f -t --from-code --to-code")) call.mention(name);
    },
    examples: { "iconv -f latin1 -t utf-8 -o out todo.txt": "writes out; reads todo.txt" },
  },
  "bat batcat": {
    ...READER,
    flags: "-p --plain -n --number -A --show-all -P --no-pager -s -u",
    data: "-l --language -r --line-range -H --highlight-line --style --color --theme --wrap --tabs --decorations",
    examples: { "bat -pp -r 1:9 todo.txt": "reads todo.txt", "bat --pager=regen": "forced --pager=regen" },
  },
  // With no terminal to write to, they copy their input.
  "less more": {
    ...READER,
    flags: "-N -R -r -S -F -X -i -s",
    refine(call) {
      for (const word of call.operands) if (word.startsWith("+")) call.force(word);
    },
    examples: { "less -N todo.txt": "reads todo.txt", "less +v": "reads +v; forced +v" },
  },
};
