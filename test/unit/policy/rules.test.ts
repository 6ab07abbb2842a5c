import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { parseRule } from "../../../src/policy/rule";
import { meaningOf } from "../../../src/policy/rule-meaning";
import { Project, type Options } from "../project";

describe("reading a rule", () => {
  for (const [rule, problem] of [
    ["git push", /write a tool name/],
    ["run( )", /brackets are empty/],
    ["run(a 'b)", /quote is not closed/],
    ["run(a; b)", /one command/],
    ["read(!lib/**)", /cannot be negated/],
    ["read(${env:DATA}/**)", /no variables/],
    ["read(lib/*, docs)", /one rule for each/],
    ["read(docs, lib/**)", /one rule for each/],
    ["read(lib/*a*b*c*d*)", /4 stars in one name/],
    ["read(*/*/*/*/*/*/*/*/*)", /8 in all/],
    ["fetch(example.com/docs)", /host alone/],
    ["fetch(a b)", /host alone/],
  ] as const) {
    it(`refuses ${rule}`, () => assert.throws(() => parseRule(rule), problem));
  }

  for (const [rule, meaning] of [
    [" run(git commit *) ", "running git commit with any further words"],
    ["run(regen a*)", "running regen a*"],
    ["run(*)", "running any program"],
    ["exact(a && b)", "running this one command line"],
    ["Bash", "running any command"],
    ["constructor", "every call of constructor, on any file or host"],
    ["@git-local", "git commands that lose no work and send nothing"],
    ["read(*a*b*c*/*a*b*c*)", "reading *a*b*c*/*a*b*c*"],
    ["send(*.Example.com)", "sending data to *.example.com"],
  ] as const) {
    it(`says what ${rule} means`, () => assert.equal(meaningOf(rule), meaning));
  }
});

describe("host rules", () => {
  const project = new Project();
  const hosts = ["example.com", "example.com:81", "a.example.com", "a.b.example.com", "badexample.com"];
  const decision = (url: string, options: Options) => project.check("web_fetch", { url }, options).decision;

  for (const [list, rule, matches] of [
    ["allow", "fetch(example.com)", ["example.com"]],
    ["allow", "fetch(*.example.com)", ["a.example.com", "a.b.example.com"]],
    ["allow", "send(example.com)", []],
    ["deny", "fetch(example.com)", hosts.slice(0, 4)],
    ["deny", "fetch(*.example.com)", ["a.example.com", "a.b.example.com"]],
  ] as const) {
    it(`${list} ${rule}`, () => {
      assert.deepEqual(
        hosts.filter((host) => decision(`https://${host}/`, { [list]: [rule] }) === list),
        matches,
      );
    });
  }

  it("open no address but a web one", () => {
    for (const url of ["ftp://example.com/a", "example.com"])
      assert.equal(decision(url, { allow: ["fetch(*)"] }), "deny", url);
  });
});

describe("path rules", () => {
  const project = new Project({ "keys/a.pem": "", "inner/a.txt": "" });
  const decision = (tool: string, path: string, options: Options) => project.check(tool, { path }, options).decision;
  symlinkSync(project.root, project.home.path("linked"));

  for (const [list, rule, matches, misses] of [
    ["allow", "edit(lib/*.js)", ["lib/a.js", "lib/.a.js"], ["lib/a/b.js", "lib/a.ts", "a/lib/a.js"]],
    ["allow", "edit(*/[id].js)", ["lib/[id].js"], ["lib/i.js"]],
    ["deny", "edit(*/[id].js)", ["lib/[id].js", "lib/i.js"], ["lib/a.js"]],
    ["deny", "edit(*.log)", [".a.log", ".cache/a.log", "../a.log"], ["a.txt"]],
    ["deny", "edit(**/out/a)", ["lib/out/a", "../out/a"], ["out/b"]],
    ["deny", "edit(/*/no-such-file)", ["/opt/no-such-file", "opt/no-such-file"], ["a/opt/no-such-file"]],
    // The workspace folder is itself called `work`.
    ["deny", "edit(work)", ["work/a", "lib/Work", "../me/work"], ["a"]],
  ] as const) {
    it(`${list} ${rule}`, () => {
      assert.deepEqual(
        [...matches, ...misses].filter((path) => decision("write_file", path, { [list]: [rule] }) === list),
        matches,
      );
    });
  }

  it("look for a bare name below the outermost workspace folder, however that is spelled", () => {
    const nested = [project.path("inner"), project.root];
    for (const roots of [nested, nested.toReversed()])
      assert.equal(decision("read_file", project.path("inner/a.txt"), { roots, deny: ["read(inner)"] }), "deny");
    const linked = { roots: [project.home.path("linked")], deny: ["read(linked)", "read(work)"] };
    assert.equal(decision("read_file", "todo.txt", linked), "allow");
  });

  for (const [rule, path, expected] of [
    ["read( .env* )", ".env", "allow"],
    ["read(keys/*.pem)", "keys/a.pem", "allow"],
    ["read(~/.ssh/**)", "~/.ssh/id_rsa", "allow"],
    ["read({keys,lib}/*.pem)", "keys/a.pem", "allow"],
    ["read(keys/**)", "keys/a.pem", "ask"],
    ["read(.ssh/../**)", ".env", "ask"],
    ["read({lib/.ssh/a,**})", ".env", "ask"],
  ] as const) {
    it(`${expected} for the secret ${path} under ${rule}`, () => {
      assert.equal(decision("read_file", path, { allow: [rule] }), expected);
    });
  }

  it("allow a search only where they cover every depth", () => {
    assert.equal(decision("grep", "~/notes", { allow: ["read(~/notes/**)"] }), "allow");
    assert.equal(decision("grep", "~/notes", { allow: ["read(~/notes/*)", "read(~/notes/*/*)"] }), "ask");
  });
});

describe("one folder's rules", () => {
  const [own, other] = [new Project(), new Project()];
  const rules = ["run(regen)", "write_file", "execute_code"].map((rule) => ({ rule, root: own.root }));
  const options = { roots: [own.root, other.root], allow: [...rules, "run(shared)"] };

  for (const [name, tool, args, expected] of [
    ["a command there", "execute_command", { command: "regen" }, "allow"],
    ["a command in another folder", "execute_command", { command: "regen", cwd: other.root }, "ask"],
    ["a command that moves to another", "execute_command", { command: `cd ${other.root} && regen` }, "ask"],
    ["a shared rule's command in another", "execute_command", { command: "shared", cwd: other.root }, "allow"],
    ["a file there", "write_file", { path: "a" }, "allow"],
    ["a file in another folder", "write_file", { path: other.path("a") }, "ask"],
    ["a file in no folder", "write_file", { path: "~/a" }, "allow"],
  ] as const) {
    it(`${expected} for ${name}`, () => assert.equal(own.check(tool, args, options).decision, expected));
  }

  it("allow no opaque line in another folder", () => {
    const allow = [{ rule: "execute_command", root: own.root }];
    const decision = (cwd: string) =>
      own.check("execute_command", { command: "'open", cwd }, { ...options, allow }).decision;
    assert.deepEqual([decision(own.root), decision(other.root)], ["allow", "ask"]);
  });
});
