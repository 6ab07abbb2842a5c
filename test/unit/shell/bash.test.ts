import assert from "node:assert/strict";
import { Project } from "../project";
import { effectsOf } from "./notation";

const CASES: Record<string, Record<string, string>> = {
  "lists and groups": {
    "cat todo.txt; regen a & regen b": "reads todo.txt; run(regen a *); run(regen b *)",
    "(cd lib && cat main.js); cat todo.txt": "reads lib/main.js; reads todo.txt",
    "{ cd lib; } && cat main.js": "reads lib/main.js",
    "cd lib | cat main.js": "reads main.js",
    "exit; regen": "run(regen)",
    "# nothing": "nothing",
    "echo 'a": "opaque",
  },
  cd: {
    "cd lib; cat main.js": "reads lib/main.js",
    "cd gone; cat a": "reads gone/a; reads a",
    "cd gone && cat a": "reads gone/a",
    "cd gone || exit 1; cat a": "reads gone/a",
    "cd gone || cat a": "reads a",
    "! cd gone && cat a": "reads gone/a; reads a",
    "cd lib 2>gone/log; cat a": "writes gone/log; reads lib/a; reads a",
    "cd away/.. && cat a": "reads a; reads ~/../a",
    "cd away && cat ../work/todo.txt": "reads todo.txt",
    "cd && cat diary.txt": "reads ~/diary.txt",
    "rmdir lib; cd lib; cat a": "deletes lib/**; reads lib/a; reads a",
    "chmod 0 lib; cd lib; cat a": "writes lib; reads lib/a; reads a",
    "while :; do (cd lib; cat a); rmdir lib; done": "deletes lib/**; reads lib/a; reads a",
    "rm alias; cat alias": "deletes alias; reads .env; opaque",
    "cd - && cat a": "opaque",
    "while true; do cd ..; done; cat a": "opaque",
  },
  variables: {
    'f=todo.txt; cat "$f"': "reads todo.txt",
    "f='todo.txt .env'; cat $f": "reads todo.txt; reads .env",
    "f='.e*'; cat $f": "reads .env",
    "f=a; true && f=.env; cat $f": "reads .env; reads a",
    "f=.env; (f=a); cat $f": "reads .env",
    "f=.env; f=a true; cat $f": "opaque; reads .env",
    "f=.e; f+=nv; cat $f": "reads .env",
    "f=~/diary.txt; cat $f": "reads ~/diary.txt",
    'cat "$HOME/diary.txt" $PWD/a': "reads ~/diary.txt; reads a",
    "read f; cat $f": "opaque",
    'echo "$? $PATH ${#SOME_TOKEN} ${SOME_TOKEN:+set}"': "nothing",
    "echo ${SOME_TOKEN:-none}": "reads $SOME_TOKEN",
    "IFS=/; cat a": "opaque; reads a",
    "export MODE=x; regen all": "run(MODE=x regen all *)",
    "PATH=tools; cat a": "reads a; run(PATH=tools cat *)",
    "LC_ALL=C cat a": "reads a",
    "LD_PRELOAD=x timeout 1 cat a": "reads a; run(LD_PRELOAD=x cat *)",
  },
  "values that are less certain than they look": {
    "cat $(<todo.txt)": "reads todo.txt; opaque",
    "cat $(: >(echo .env))": "opaque",
    "cat $(echo x <gone).env": "reads gone; opaque",
    "cat $(cd '. .env .' 2>/dev/stdout)": "opaque",
    "cat $(pushd lib)": "opaque",
    "grep $!-r TOKEN .": "opaque; reads TOKEN; reads .",
    "grep ${PIPESTATUS[3]}-r TOKEN .": "opaque; reads TOKEN; reads .",
    "true & wait $!; echo ${PIPESTATUS[0]}": "nothing",
    "sh -c 'echo $RANDOM'": "exact",
    "DEBUG=a; f() { cat $DEBUG; }; DEBUG=.env f": "opaque",
    "DEBUG=a; DEBUG=.env eval 'cat $DEBUG'": "opaque",
    "sh -c 'DEBUG=a; DEBUG=.env :; cat $DEBUG'": "opaque",
    "export DEBUG=x; unset DEBUG; DEBUG=x; bash -c 'cat $DEBUG.env'": "opaque",
    "x=a; read -d -d x; cat $x": "opaque",
    "fg=.env; f=a; cat $f\\\ng": "opaque; reads ag",
    "f=a; cat $f\\\n  b": "reads a; reads b",
  },
  "expansions that may fail, and so skip the rest of their line": {
    ": $((1 / 0))": "opaque",
    ": $((1 % $?))": "opaque",
    ": $((08))": "opaque",
    ": $((1 +))": "opaque",
    ": ${}": "opaque",
    ": ${a:1:-9}": "opaque",
    ": ${a:}": "opaque",
    ": ${a[08]}": "opaque",
    "n=4; : $(($? / 2 % n)) ${a:0:7} ${a::7} ${a: -2}": "nothing",
  },
  "words that can run code": {
    "echo ${a[$(regen)]}": "opaque; run(regen)",
    "echo ${a:$b}": "opaque",
    "echo ${!a} ${a@P}": "opaque",
    "echo \"${a:-'$(regen)'}\"": "opaque; run(regen)",
    "echo $((1 + 2)); i=1; i=$((i + 1)); ((i++))": "nothing",
    "echo $((a))": "opaque",
    "[[ $a -eq 1 ]]": "opaque",
    "[[ -v a ]]": "opaque",
    '[ "$a" "$b" ]': "opaque",
    "[ $a ]": "opaque",
    '[ "$a" = b ] && [ -f .env ]': "lists .env",
    "printf -v PATH x": "opaque",
    "printf %n PATH": "opaque",
    "read 'a[$(regen)]'": "opaque",
    "declare -i a=b": "opaque",
    "trap regen EXIT": "opaque; run(regen)",
    "command_not_found_handle() { :; }": "opaque",
    "$(echo regen) all": "run(regen all *)",
    "eval 'regen all'": "run(regen all *)",
  },
  "globs and braces": {
    "cat lib/*.js": "reads lib/main.js; reads lib/util.js",
    "cat 'lib/*.js' \\*": "reads lib/*.js; reads *",
    "cat .en[a-z] ?lias": "reads .env",
    "cat */memo.txt": "reads vault/memo.txt",
    "cat {todo.txt,.e{n,x}v}": "reads todo.txt; reads .env; reads .exv",
    "cat {a,'.env'}": "opaque",
    "cat {~,lib}/a": "reads ~/a; reads lib/a",
    "cat ~root/a": "opaque",
    "echo away/*": "lists ~",
    "echo a > ./-v; cat *v": "writes -v; reads *v; opaque",
  },
  redirections: {
    "echo a >/dev/null 2>&1 </dev/null >&2": "nothing",
    "echo a >&out.txt": "writes out.txt",
    "cat <>todo.txt": "reads todo.txt; writes todo.txt",
    "echo a >/dev/tcp/example.com/80": "opaque",
    "echo a 1<todo.txt >/dev/stdout": "opaque; reads todo.txt",
    "cat <<EOF\n$(regen)\nEOF": "run(regen)",
    "cat <<'EOF'\n$(regen)\nEOF": "nothing",
    "cat \"$(cat <<'EOF'\n.env\nEOF\n)\"": "reads .env",
    "cat <(cat todo.txt)": "reads todo.txt",
  },
  "loops and functions": {
    "for f in a .env; do cat $f; done": "reads a; reads .env",
    "for f in lib/*; do cat $f; done": "reads lib/main.js; reads lib/util.js",
    "f=a; for i in 1 2; do cat $f; f=.env; done": "reads a; reads .env",
    "f=a; for i in 1; do f=.env; break; f=b; done; cat $f": "reads .env",
    "f=a; while true; do cat $f; f=.env; done": "reads a; opaque",
    "for ((i = 0; i < 3; i++)); do echo $i; done": "nothing",
    "case a in a) regen a;; *) regen b;; esac": "run(regen a *); run(regen b *)",
    'show() { cat "$1"; }; show todo.txt': "reads todo.txt",
    "cat() { regen; }; cat a; command cat b": "run(regen); reads b",
  },
  "programs that no table has": {
    "regen --all": "run(regen --all)",
    "regen todo.txt": "run(regen *)",
    "regen sync --from=.env": "reads .env; run(regen sync *)",
    "regen sync --force": "forced --force",
    "regen cache purge": "forced purge",
    "regen -e 'a(); b()'": "forced -e",
    'regen sync "$(cat todo.txt)"': "reads todo.txt; opaque; exact",
    "cd ~ && regen sync": "reads ~; run(regen sync *)",
    "./tools/cat a": "reads a; run(./tools/cat *)",
  },
};

describe("bash analysis", () => {
  const project = new Project();
  const sorted = (effects: string) =>
    effects
      .replaceAll(`${project.path("..")}/`, "~/../")
      .split("; ")
      .sort();

  for (const [topic, cases] of Object.entries(CASES)) {
    describe(topic, () => {
      for (const [line, effects] of Object.entries(cases)) {
        it(JSON.stringify(line), () => assert.deepEqual(sorted(effectsOf(project, line)), sorted(effects)));
      }
    });
  }

  it("does not trust the bash of macOS with a bracket in a here-document inside $(…)", () => {
    const line = (text: string) => `echo "$(cat <<'EOF'\n${text}\nEOF\n)"`;
    assert.equal(effectsOf(project, line("fix(ui): one")), "nothing");
    assert.equal(effectsOf(project, line("fix(ui): one"), { platform: "darwin" }), "nothing");
    assert.equal(effectsOf(project, line(')"; regen; "'), { platform: "darwin" }), "opaque");
  });

  for (const line of [
    "command -p regen x",
    "exec -a b regen x",
    "eval -- regen x",
    "trap 'regen x' EXIT",
    "echo ${a:=$(regen x)}",
    "echo ${a:$(regen x)}",
    "a[$(regen x)]=1",
    "echo {a,$(regen x)}",
    "echo a[$(regen x)]",
    "[[ a == @($(regen x)) ]]",
    "flock a regen x",
    "watch 'regen x'",
    "su -c 'cd a && regen x'",
    "strace -o f regen x",
    "env - regen x",
    "env -S 'regen x'",
    "xargs -a f regen x",
    "bash -c - 'regen x'",
    "regen x$!",
  ]) {
    it(`applies a deny rule to ${line}`, () => {
      assert.equal(project.command(line, { mode: "bypass", deny: ["run(regen x *)"] }).decision, "deny");
    });
  }

  it("does not take a wrapped program's operand for a program", () => {
    assert.equal(project.command("sudo apt install regen", { deny: ["run(regen *)"] }).decision, "ask");
  });

  it("checks what one run of -exec links against the other runs", () => {
    const effects = (action: string) => effectsOf(project, `find lib -name '*.js' -exec ${action} \\;`);
    assert.match(effects("ln -sf {} next"), /opaque/);
    assert.doesNotMatch(effects("cp {} vault"), /opaque/);
  });

  it("sees a secret file as soon as it is made", () => {
    const own = new Project();
    const checker = own.checker();
    const decide = () => checker.check({ tool: "execute_command", args: { command: "grep -r a lib" } }).decision;
    assert.equal(decide(), "allow");
    own.write({ "lib/server.key": "k" });
    assert.equal(decide(), "ask");
  });
});

describe("the limits of analysis", () => {
  const project = new Project();
  const refusals: [string, string, RegExp][] = [
    ["a 1 MB line", `echo ${"a ".repeat(500_000)}`, /longer than 256,000 characters/],
    ["10,000 nested substitutions", `echo ${"$(".repeat(10_000)}a${")".repeat(10_000)}`, /1,000 \( open at once/],
    ["200 nested substitutions", `echo ${"$(".repeat(200)}a${")".repeat(200)}`, /nested more than 100 deep/],
    ["10,000 nested groups", `${"{ ".repeat(10_000)}a;${" };".repeat(10_000)}`, /nested more than 100 deep/],
    ["7,000 here-documents", `cat ${`<<${"a".repeat(30)} `.repeat(7000)}`, /300 or more <</],
    ["endless recursion", "f() { f; }; f", /nested more than 100 deep/],
    ["nested wrappers", `${"nice ".repeat(100)}true`, /more than 40 deep/],
    ["multiplying braces", `echo ${"{a,b}".repeat(40)}`, /more than 50,000/],
    ["a long value used often", `a=${"a".repeat(99_000)}; for i in {1..999}; do : $a; done`, /more than 50,000/],
    ["many functions", Array.from({ length: 9000 }, (_, at) => `f${at}() { :; }`).join(";"), /more than 50,000/],
    ["multiplying loops", `${"for a in {1..99}; do ".repeat(5)}:${"; done".repeat(5)}`, /more than 50,000/],
  ];
  for (const [name, line, message] of refusals) {
    it(`refuses ${name}, even in bypass mode`, () => {
      const { decision, reasons } = project.command(line, { mode: "bypass" });
      assert.equal(decision, "deny");
      assert.match(reasons[0].because, message);
    });
  }
});
