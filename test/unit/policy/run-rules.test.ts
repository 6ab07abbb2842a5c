import assert from "node:assert/strict";
import { Project } from "../project";

type Row = [rule: string, matches: string[], misses: string[]];

const ALLOWING: Row[] = [
  ["run(regen sync)", ["regen sync"], ["regen", "regen sync all", "regen wipe", "other sync"]],
  ["run(regen sync *)", ["regen sync", "regen sync a b"], ["regen", "regen wipe sync", "./regen sync", "Regen sync"]],
  ["run(regen * now)", ["regen a now"], ["regen now", "regen a b now", "regen a now b"]],
  ["run(regen a * *)", ["regen a b"], ["regen a"]],
  ["run(regen a*b*b)", ["regen abb", "regen a-b-b"], ["regen ab", "regen a-c", "regen abbc", "regen cabb"]],
  ["run(regen *b*c*)", ["regen bc", "regen abxcd"], ["regen cb", "regen b"]],
  ["run(regen ab*bc)", ["regen abbc"], ["regen abc"]],
  [`run( regen   'a b' "c \\"d" e\\ f '*' )`, [`regen "a b" 'c "d' 'e f' '*'`], [`regen "a b" 'c "d' 'e f' g`]],
  ["run(pip *)", ["pip show a", "pip install"], ["pip3 show a", "pip install a"]],
  ["run(*)", ["regen", "CI=1 regen a"], ["MODE=a regen", "regen --force"]],
  ["run(* sync)", ["regen sync"], ["MODE=a sync"]],
  ["run(MODE=* *)", ["MODE=a regen"], ["MODE=a PRELOAD=b regen", "regen"]],
  ["run(git push --force *)", ["git push --force origin a"], ["git push --force --delete origin a"]],
  ["exact( regen a )", ["regen a", " regen a\n"], ["regen a b"]],
];

const RESTRICTING: Row[] = [
  [
    "run(regen sync *)",
    ["regen sync", "/opt/bin/Regen sync a", "regen -v sync", "regen -C lib sync", "regen +new sync", "regen3.1 sync"],
    ["regen", "regen list", "regen list sync", "regen list -v sync-all", "regen - sync", "other sync"],
  ],
  ["run(regen sync)", ["regen sync", "regen sync -v"], ["regen sync a", 'regen sync "$(date)"']],
  ["run(regen sync prod *)", ["regen sync a prod", 'regen "$(date)"', "regen $(date)"], ["regen sync a"]],
  ["run(regen sync *)", ['regen "sy$(date)"', "regen sy$(date)"], ['regen "li$(date)"']],
  ["run(MODE=a /usr/bin/REGEN.exe *)", ["regen", "MODE=b regen a"], ["other"]],
  ["run(re* sync)", ["regen sync"], ["other sync"]],
  [
    "run(regen --force *)",
    ["regen a --force", "regen --force=yes", "regen a --fo", 'regen a "$(date)"'],
    ["regen a", "regen -- a", "regen a --fast", "regen -force"],
  ],
  ["run(regen -rf *)", ["regen -fr a", "regen -r a -f", "regen -vrf"], ["regen -r a", "regen rf", "regen -r --fast"]],
  ["run(regen -a -b *)", ["regen -b -a"], ["regen -a"]],
  ["run(regen -delete *)", ["regen a -delete"], ["regen -del", "regen -d -e -l -t"]],
];

describe("run rules", () => {
  const project = new Project();
  const matching = (list: "allow" | "deny", [rule, matches, misses]: Row) => {
    const checker = project.checker({ [list]: [rule] });
    const decision = (command: string) => checker.check({ tool: "execute_command", args: { command } }).decision;
    assert.deepEqual(checker.skipped, []);
    return [...matches, ...misses].filter((line) => decision(line) === list);
  };

  for (const row of ALLOWING) it(`allow strictly: ${row[0]}`, () => assert.deepEqual(matching("allow", row), row[1]));
  for (const row of RESTRICTING)
    it(`deny generously: ${row[0]}`, () => assert.deepEqual(matching("deny", row), row[1]));

  it("all hold, where several are about one program or stand beside a family", () => {
    const rules = ["run(regen a)", "run(regen b)", "@checks"];
    for (const line of ["regen a", "regen b", "npm test"]) {
      assert.equal(project.command(line, { allow: rules }).decision, "allow", line);
      assert.equal(project.command(line, { deny: rules }).decision, "deny", line);
    }
  });
});
