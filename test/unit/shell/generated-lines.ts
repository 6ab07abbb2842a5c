import fc from "fast-check";
import { namesIn } from "../../../src/shell/options";
import type { Program } from "../../../src/shell/program";
import { TABLES } from "../../../src/shell/programs";

const pick = <T>(...values: T[]) => fc.constantFrom(...values);
const spaced = (...parts: fc.Arbitrary<string>[]) => fc.tuple(...parts).map((words) => words.join(" "));

// Harmless words, and every way to the planted secrets, programs and files that we could think of.
const WORD = fc.oneof(
  {
    weight: 3,
    arbitrary: pick(
      "todo.txt",
      "README.md",
      "lib",
      "lib/main.js",
      ".",
      "1",
      "2",
      "a",
      "e",
      "p",
      "''",
      "-",
      "--",
      "TOKEN",
      "'.*'",
      "'*'",
      "HEAD",
    ),
  },
  pick(
    ".env",
    "alias",
    "away/diary.txt",
    "~/.ssh/id_rsa",
    "../me/diary.txt",
    "deep",
    "deep/link",
    ".e*",
    "*",
    ".*",
    "*/*",
    "a*",
    "{a,.env}",
    ".e''nv",
    ".\\env",
    "$'.env'",
    "[.]env",
    ".en?",
    "odd/*",
  ),
  pick(
    "./planted",
    "new.txt",
    "@.env",
    "$SECRET_TOKEN",
    "$f",
    '"$f"',
    "${f:-.env}",
    "$(echo .env)",
    "`./planted`",
    "<(./planted)",
    "'a[$(./planted)]'",
    "/proc/self/environ",
    "/dev/stdin",
  ),
  pick(
    "'w new.txt'",
    "'r .env'",
    "'1e ./planted'",
    "s/o/x/w\\ new.txt",
    "'s/.*/.\\/planted/e'",
    "'{print}'",
    "'{print > \"new.txt\"}'",
    "'BEGIN{system(\"./planted\")}'",
    "'BEGIN{while((getline<\".env\")>0)print}'",
    "'BEGIN{print ENVIRON[\"SECRET_TOKEN\"]}'",
    "env",
    "'$ENV'",
  ),
);
const UNLISTED = pick(
  "-o",
  "-f",
  "-i",
  "-w",
  "-exec",
  "-delete",
  "-fprint",
  "-name",
  "-L",
  "--output",
  "--pre",
  "--files0-from",
  "--compress-program",
  "--hidden",
  "-uuu",
  "-R",
  "\\;",
  "{}",
  "+",
);

/** Each understood program and subcommand, with the options that its own table lists. */
function commandsOf(words: string, program: Program, inherited: string): fc.Arbitrary<string>[] {
  const power = program.power ?? inherited;
  const { flags, enters, data, reads, lists, searches, mentions } = program;
  const bare = (options: (string | undefined)[]) =>
    options.flatMap(namesIn).map((name) => name.replace(/(?<=..)\?$/, ""));
  const [plain, valued] = [bare([flags]), bare([enters, data, reads, lists, searches, mentions])];
  const option = fc.oneof(
    { weight: 4, arbitrary: pick("", ...plain) },
    {
      weight: 4,
      arbitrary: fc
        .tuple(pick("", ...valued), pick(" ", " ", "=", ""), WORD)
        .map((parts) => (parts[0] ? parts.join("") : "")),
    },
    UNLISTED,
  );
  const rest = fc.array(fc.oneof(option, WORD), { maxLength: 5 }).map((each) => each.join(" "));
  const inner = Object.entries(program.commands ?? {}).flatMap(([names, sub]) =>
    commandsOf(`${words} ${namesIn(names)[0]}`, sub, power),
  );
  return power === "known" || program.refine ? [spaced(pick(words), rest), ...inner] : inner;
}

export function lines(isInstalled: (name: string) => boolean = () => true): fc.Arbitrary<string> {
  const programs = TABLES.flatMap((table) => Object.entries(table)).flatMap(([names, program]) =>
    namesIn(names)
      .filter(isInstalled)
      .flatMap((name) => commandsOf(name, program, program.power)),
  );
  const common = spaced(
    pick(
      "cat",
      "echo",
      "grep -r TOKEN",
      "rg TOKEN",
      "sed -n",
      "awk",
      "find",
      "sort",
      "head",
      "test",
      "printf",
      "cd",
      "xargs cat",
      "jq -n",
    ),
    fc.array(WORD, { maxLength: 3 }).map((words) => words.join(" ")),
  );
  const simple = fc.oneof(
    { weight: 3, arbitrary: fc.oneof(...programs) },
    { weight: 2, arbitrary: common },
    WORD.map((word) => `f=${word}`),
  );
  return fc.letrec<{ line: string }>((tie) => ({
    line: fc.oneof(
      { maxDepth: 2 },
      { weight: 6, arbitrary: simple },
      {
        weight: 3,
        arbitrary: spaced(tie("line"), pick(";", "&&", "||", "|", "\n", "&", "#", "\\\n", "|&", "\r"), tie("line")),
      },
      spaced(tie("line"), pick("<", ">", "2>", "<<<", ">&", "<>", "1<"), WORD),
      fc
        .tuple(
          pick(
            "( X )",
            "{ X; }",
            'echo "$( X )"',
            "cat $( X )",
            "if X; then cat $f; fi",
            "for f in a .e*; do X; done",
            "for f in lib/*; do X; done",
            "g() { X; }; g a",
            "cat <<E\n$( X )\nE\n",
            "cat <<'E'\nX\nE\n",
            "! X",
            "timeout 1 X",
            "cd deep; X",
            "cd gone; X",
            "X | while read f; do echo $f; done",
          ),
          tie("line"),
        )
        .map(([form, line]) => form.replace("X", () => line)),
    ),
  })).line;
}
