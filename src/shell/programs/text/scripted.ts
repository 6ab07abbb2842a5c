import { COMPUTED, isUnknown, SPLIT, withDigits } from "../../../policy/words";
import type { Call } from "../../call";
import type { Table } from "../../program";
import { checkSingle, scriptAndFiles } from "../operands";
import { onlyPrints } from "./awk-script";

const JQ_FLAG =
  /^(-[rjacnsSCMeR]+|--(raw-(output0?|input)|(join|ascii|compact|color|monochrome)-output|null-input|slurp|sort-keys|exit-status|tab|stream|seq|unbuffered))$/;
const JQ_ARITIES = new Map(
  Object.entries({ "--arg": 2, "--argjson": 2, "--slurpfile": 2, "--rawfile": 2, "--indent": 1 }),
);
/** The functions that both programs called yq have no more than data for. */
const YQ_FUNCTION =
  /^(select|keys|length|has|map|map_values|(to|from|with)_entries|sort|sort_by|group_by|unique|reverse|flatten|join|split|test|contains|type|tag|del|not|and|or|any|all|as|true|false|null)$/;

/** The names in a filter that are neither fields nor, where that is plain to see, within a string. */
function functionsIn(filter: string): string[] {
  const code = /\\[("]|#/.test(filter) ? filter : filter.replace(/"[^"]*"/g, " ");
  return (code.match(/\.?[A-Za-z_]\w*/g) ?? []).filter((name) => !name.startsWith("."));
}

// Some of its options take two values, which a table cannot say.
function refineJq(call: Call): void {
  const words = call.operands;
  const operands: string[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at]!;
    const values = words.slice(at + 1, at + 1 + (JQ_ARITIES.get(word) ?? 0));
    for (const value of values) checkSingle(call, value);
    at += values.length;
    if (values.length === 2 && word.endsWith("file")) call.findings.file("read", values[1]!, call.folder);
    if (word.startsWith(COMPUTED) || word.includes(SPLIT)) call.unknownWord();
    else if (!/^-./.test(word)) operands.push(word);
    else if (values.length === 0 && !JQ_FLAG.test(word)) call.force(word);
  }
  const [filter = "", files] = scriptAndFiles(call, "", operands);
  const names = functionsIn(filter);
  if (names.some((name) => name === "env" || name === "ENV")) call.findings.environment();
  if (isUnknown(filter) || names.some((name) => /^(import|include|modulemeta)$/.test(name))) {
    call.unknown("runs a jq filter that may load other files");
  }
  for (const file of files) call.use("reads", file);
}

export const SCRIPTED: Table = {
  "awk gawk mawk nawk": {
    power: "known",
    ordered: true,
    data: "-F -v",
    reads: "-f",
    forces: "-f",
    operands: ["data"],
    refine(call) {
      const [script = "", files] = scriptAndFiles(call, "-f");
      if (isUnknown(script) || !onlyPrints(withDigits(script)))
        call.unknown("runs an awk program that may do more than print");
      for (const file of files) {
        if (file.startsWith("/inet")) call.unknown("makes awk open a network connection");
        else if (!/^[A-Za-z_]\w*=/.test(file) || file.includes(SPLIT)) call.use("reads", file);
      }
    },
    examples: {
      "awk -F: -v n=2 'NR>3 && /a|b>/ {print $1 \"|>\", ($2>n), $3/2}' m=1 todo.txt": "reads todo.txt",
      "awk '{print > \"/dev/stderr\"}' .env": "reads .env",
      "awk '{print $1 > \"out\"}'": "opaque",
      "awk '{print 1,\n2 > \"out\"}'": "opaque",
      "awk '{print | \"sh\"}'": "opaque",
      "awk 'BEGIN{system(\"regen\")}'": "opaque",
      "awk 'BEGIN{getline a < \".env\"}'": "opaque",
      "awk 'BEGIN{print ENVIRON[\"A\"]}'": "opaque",
      "awk '{a++ /1; print > \"out\"; b = 1/ 2}'": "opaque",
      "awk '@load \"x\"'": "opaque",
    },
  },
  "jq gojq": {
    power: "known",
    anyWords: true,
    refine: refineJq,
    examples: {
      "jq -r --arg a .env '.env | .[\"env\"]' package.json": "reads package.json",
      "jq -n --rawfile a .env '$a'": "reads .env",
      "jq -n env": "reads $*",
      "jq -n '\"\\($ENV.A)\"'": "reads $*",
      "jq -n 'import \"a\" as $a; $a'": "opaque",
      "jq -f tools/make.sh": "forced -f",
    },
  },
  yq: {
    power: "known",
    flags:
      "-r -e -c -y -Y -P -C -M -N --raw-output --exit-status --prettyPrint --no-colors --no-doc -i --inplace --in-place",
    data: "-o --output-format -p --input-format -I --indent",
    operands: ["data"],
    refine(call) {
      const operands = call.operands.slice(Number(/^(e|ea|eval|eval-all)$/.test(call.operands[0] ?? "")));
      const [first = "", rest] = scriptAndFiles(call, "", operands);
      // The filter may be left out.
      const isFile = first.length < 256 && call.locate(first)?.stats?.isFile() === true;
      const isPlain = !isUnknown(first) && functionsIn(first).every((name) => YQ_FUNCTION.test(name));
      // Such a file is run as a filter.
      const runsFile = operands.some((word) => word.endsWith(".yq"));
      if (runsFile || (!isPlain && (!isFile || /[^\w./-]|env/.test(first)))) {
        call.unknown("runs a yq filter that may read other files or the environment");
      }
      for (const file of isFile ? operands : rest) {
        call.use("reads", file);
        if (call.has("-i --inplace --in-place")) call.use("writes", file);
      }
    },
    examples: {
      "yq '.jobs | keys' a.yml": "reads a.yml",
      "yq package.json": "reads package.json",
      "yq -i '.a = 1' a.yml": "reads a.yml; writes a.yml",
      "yq 'load(\".env\")'": "opaque",
    },
  },
};
