import assert from "node:assert/strict";
import fc from "fast-check";
import ignore from "ignore";
import picomatch from "picomatch";
import { createChecker } from "../../../../src/check/checker";
import type { Conversion } from "../../../../src/config/import/convert";
import type { ToolCall } from "../../../../src/policy/effects";
import { Project } from "../../project";
import { shell, use } from "../configured";
import { claude, terminal, vscode } from "./converting";

const oneOf = fc.constantFrom<string[]>;
const few = <T>(item: fc.Arbitrary<T>, minLength = 0) => fc.array(item, { minLength, maxLength: 3 });
const joined = (first: string[], rest: string[], glue: string) =>
  fc.tuple(oneOf(...first), few(oneOf(...rest))).map(([head, tail]) => [head, ...tail].join(glue));

const PROGRAMS = ["zap", "zap", "zap", "zapper", "zap-x", "bin/zap", "./bin/zap"];
const WORDS = ["up", "up:all", "down", "-q", "--dry"];
const commands = fc.array(joined(PROGRAMS, WORDS, " "), { minLength: 25, maxLength: 25 });
const PATHS = ["a.md", "a.ts", "src/a.ts", "src/a.md", "src/gen/a.ts", "lib/src/a.ts", "gen/a.md", "[sl]rc/a.ts"];
const GLOBS = ["**", "*", "*.md", "**/*.ts", "src", "src/", "src/**", "src/*", "gen/**", "[sl]rc/**", "{src,gen}/**"];
const writing = (path: string) => use("write_file", { path, content: "" });

describe("an import, against a model of its source", () => {
  let project: Project;
  before(() => (project = new Project()));

  /** Fails too where the cases allow so little that the property says nothing. */
  function neverMore<T>(
    cases: fc.Arbitrary<T>,
    make: (value: T) => { imported: Conversion; inputs: string[]; sourceAllows(input: string): boolean },
    call: (input: string) => ToolCall,
  ) {
    let allowed = 0;
    const property = fc.property(cases, (value) => {
      const { imported, inputs, sourceAllows } = make(value);
      const checker = createChecker({ roots: [project.root], home: project.home.root, ...imported.rules });
      for (const input of inputs.filter((each) => checker.check(call(each)).decision === "allow")) {
        allowed++;
        assert.ok(sourceAllows(input), `${input} is allowed by ${JSON.stringify(imported.rules)}`);
      }
    });
    fc.assert(property, { seed: 5, numRuns: 300 });
    assert.ok(allowed > 100, `Only ${allowed} calls were allowed.`);
  }

  it("allows no command that Claude Code would not", () => {
    const pattern = fc
      .tuple(
        joined([...PROGRAMS, "*", "z*p", "bin/*"], [...WORDS, "*", "u*", "*l", "-*", "u*n"], " "),
        oneOf("", " *", ":*", "*"),
      )
      .map((parts) => parts.join(""));
    const matches = (command: string) => (rule: string) => {
      const source = rule.replace(/:\*$/, " *").replaceAll(".", "\\.").replaceAll("*", ".*");
      return new RegExp(`^${source.replace(/ \.\*$/, "( .*)?")}$`).test(command);
    };
    const bash = (rules: string[]) => rules.map((rule) => `Bash(${rule})`);
    neverMore(
      fc.tuple(few(fc.oneof(pattern, oneOf("zap *", "zap*", "*")), 1), few(pattern), commands),
      ([allow, deny, inputs]) => ({
        imported: claude({ allow: bash(allow), deny: bash(deny) }),
        inputs,
        sourceAllows: (command) => allow.some(matches(command)) && !deny.some(matches(command)),
      }),
      shell,
    );
  });

  const allowedOf = (permissions: Parameters<typeof claude>[0], lines: string[]) => {
    const checker = createChecker({ roots: [project.root], home: project.home.root, ...claude(permissions).rules });
    return lines.filter((line) => checker.check(shell(line)).decision === "allow");
  };

  it("makes one exception, for the scripts of a check's prefix, and reports it", () => {
    const scripts = (names: string) => names.split(",").map((name) => `npm run ${name}`);
    const permissions = { allow: ["Bash(npm run test:*)"], deny: ["Bash(npm run test:e2e:*)"] };
    const meant = scripts("test,test:unit,test:unit -- a.ts");
    const others = scripts("tester,test:deploy,test:db:reset,test:publish,test:e2e,test:e2e:ci,build");
    assert.deepEqual(allowedOf(permissions, [...meant, ...others]), meant);
    assert.match(claude(permissions).changed[0]!.reason, /also covers the scripts/);
  });

  it("allows fetching from localhost on any port, and no sending or other host", () => {
    const meant = ["curl http://localhost/a", "curl http://localhost:5173/a"];
    const others = ["curl -d a http://localhost:5173", "curl http://db.localhost:5173", "curl http://127.0.0.1:5173"];
    const allow = ["WebFetch(domain:localhost)"];
    assert.deepEqual(allowedOf({ allow }, [...meant, ...others]), meant);
    assert.deepEqual(allowedOf({ allow, ask: ["WebFetch(domain:localhost:5173)"] }, meant), [meant[0]]);
    assert.deepEqual(allowedOf({ allow, deny: ["WebFetch(domain:localhost:*)"] }, meant), []);
  });

  it("allows no edit that Claude Code would not", () => {
    const glob = fc.tuple(oneOf("", "/", "./"), oneOf(...GLOBS)).map((parts) => parts.join(""));
    const matches = (path: string, anyDepth: boolean) => (rule: string) => {
      const own = rule.replace(/^\.\//, "");
      return ignore()
        .add(anyDepth && !own.startsWith("/") ? `**/${own}` : own)
        .ignores(path);
    };
    const edit = (rules: string[]) => rules.map((rule) => `Edit(${rule})`);
    neverMore(
      fc.tuple(few(glob, 1), few(glob)),
      ([allow, ask]) => ({
        imported: claude({ allow: edit(allow), ask: edit(ask) }),
        inputs: PATHS,
        sourceAllows: (path) => allow.some(matches(path, false)) && !ask.some(matches(path, true)),
      }),
      writing,
    );
  });

  it("allows no command that VS Code would not", () => {
    const pieces = ["\\b", " ", " up", "\\s+down", " (up|down)", "( -q)?", ".*", " \\w+", "(?! up)", ":all", "\\s*"];
    const regex = fc
      .tuple(joined(["^zap", "^zap", "zap", "^ZAP", "up"], pieces, ""), oneOf("/", "$/", "/i"))
      .map((parts) => `/${parts.join("")}`);
    const key = fc.oneof(joined(PROGRAMS, WORDS, " "), regex, oneOf("zap", "bin/", "/.*/"));
    const matches = (text: string, command: string) => {
      const [, source, flags] = /^\/(.+)\/(i?)$/.exec(text) ?? [];
      const literal = text.replaceAll(".", "\\.");
      return new RegExp(source ?? `^${text.includes("/") ? "(\\./)?" : ""}${literal}\\b`, flags).test(command);
    };
    neverMore(
      fc.tuple(fc.dictionary(key, fc.boolean(), { minKeys: 1, maxKeys: 4 }), commands),
      ([rules, inputs]) => ({
        imported: terminal(rules),
        inputs,
        sourceAllows(command) {
          const answers = Object.keys(rules).flatMap((text) => (matches(text, command) ? rules[text] : []));
          return answers.includes(true) && !answers.includes(false);
        },
      }),
      shell,
    );
  });

  it("allows no edit that VS Code would not", () => {
    neverMore(
      fc.dictionary(oneOf(...GLOBS), fc.boolean(), { minKeys: 1, maxKeys: 4 }),
      (rules) => ({
        imported: vscode({ "chat.tools.edits.autoApprove": rules }),
        inputs: PATHS,
        sourceAllows: (path) => Object.entries(rules).findLast(([glob]) => picomatch(glob)(path))?.[1] ?? false,
      }),
      writing,
    );
  });
});
