import assert from "node:assert/strict";
import { Project } from "../project";

const mutation = (fields: string) => `gh api graphql -f query='mutation { ${fields} }'`;
const select = (query: string) => `sqlite3 app.db "${query}"`;

/** A line that is approved, the rule that this saves, what then passes, and what still asks. */
const CASES: [approved: string, rule: string, passes: string[], asks: string[]][] = [
  [
    "gh api repos/o/r/pulls/1/comments/2/replies -f body=a",
    "run(gh api repos/o/r/pulls/*/comments/*/replies *)",
    ["gh api repos/o/r/pulls/30/comments/41/replies -X POST -f body=b"],
    [
      "gh api repos/o/other/pulls/1/comments/2/replies -f body=a",
      "gh api repos/o/r/pulls/1/comments/2/replies -X PUT",
      "gh api repos/o/r/pulls/1/comments/2/replies -iXPATCH",
      ...["1/merge#", "1/merge?a=", "../../x/pulls/1", "%2e%2e", "{branch}", ":branch"].map(
        (id) => `gh api 'repos/o/r/pulls/${id}/comments/2/replies' -f a=b`,
      ),
      'gh api "repos/o/r/pulls/$(cat todo.txt)/comments/2/replies" -f a=b',
    ],
  ],
  [
    "gh api -X PATCH repos/o/r/pulls/1 -f title=a",
    "run(gh api -X PATCH repos/o/r/pulls/1 *)",
    ["gh api -X PATCH repos/o/r/pulls/1 -f body=a"],
    ["gh api -X PATCH repos/o/r/pulls/1/merge", "gh api -X PATCH repos/o/r/pulls/1 -X POST"],
  ],
  [
    mutation("addComment(input: {}) { a }"),
    "run(gh api graphql *)",
    [mutation('a: resolveReviewThread(input: {id: "}"}) { a } b: addReaction { a }')],
    [
      mutation("addComment { a } deleteRef { a }"),
      mutation("addComment: deleteRef { a }"),
      mutation("... on Mutation { deleteRef { a } }"),
      mutation("addComment { a } } mutation B { deleteRef { a }"),
      mutation("addComment {"),
      mutation('addComment(a: "{branch}") { a }'),
      `${mutation("addComment { a }")} -f query='mutation { deleteRef { a } }'`,
      `${mutation("addComment { a }")} --input todo.txt`,
    ],
  ],
  [
    "gh pr view",
    "@forge-read",
    ['gh api "repos/o/r/actions/jobs/$(cat todo.txt)/logs"', "gh run view $(date +%s)", "rtk gh pr list"],
    [
      "gh api repos/o/r/$(cat todo.txt)",
      'gh api "$(cat todo.txt)"',
      'gh api "repos/o/r/$(cat todo.txt)" -f a=b',
      'gh run view "$(cat todo.txt)"',
      "gh run view $(date +%F)",
      "gh run view $(nproc >/dev/null)",
      "gh run view $(false && nproc)",
      "gh api graphql -F query={branch}",
      "rtk gh pr merge 1",
    ],
  ],
  [
    "git merge topic",
    "@git-local",
    ["git cherry-pick --continue", "git revert --no-edit HEAD", "git worktree add trees/a", "rtk git commit -m a"],
    [
      ...["--abort", "--abo", "-s ours a", "-Xtheirs a", "--no-verify a"].map((words) => `git merge ${words}`),
      ...["../a", "away/a", "-f trees/a", ".git/hooks/a"].map((words) => `git worktree add ${words}`),
      ...["cherry-pick --skip", "rebase main", "reset HEAD~1", "pull", "rm todo.txt"].map((words) => `git ${words}`),
      ...["push", "commit --amend", "-C ../me add ."].map((words) => `rtk git ${words}`),
    ],
  ],
  [
    "nix flake check",
    "@checks",
    ["nix fmt", "nix build .#app", "dotnet test -p:Flavor=web"],
    [
      ...["github:a/b", "../me", "--impure", "-f a.nix", "--override-input a b"].map((words) => `nix build ${words}`),
      "nix fmt -- --config-file=a",
      ...["CscToolExe=a", "BuildDependsOn=Publish", "DeployOnBuild=true", "'Flavor=a b'", "Flavor=../a"].map(
        (property) => `dotnet build -p:${property}`,
      ),
    ],
  ],
  [
    "nix eval .#a",
    "run(nix eval *)",
    ["nix eval --json .#b"],
    ["--impure .#a", "--expr 1", "nixpkgs#a", ".#a --write-to b"].map((words) => `nix eval ${words}`),
  ],
  [
    select("delete from a"),
    `exact(${select("delete from a")})`,
    [select("SELECT count(*) FROM a WHERE b IN ('c;', 'd');"), "sqlite3 -header app.db .tables"],
    [
      ...["writefile", "'writefile'", "[writefile]", "writefile/**/"].map((name) => select(`select ${name}('a', 'b')`)),
      select("select 1; drop table a"),
      select("select data from 'fsdir' where path = '.env'"),
      select(".shell regen"),
      `${select("select 1")} 'drop table a'`,
      `${select("select 1")} -cmd .quit`,
      ...["missing.db", "torn.db", "todo.txt", "away/own.db"].map((file) => `sqlite3 ${file} .tables`),
    ],
  ],
  ["kubectl -n a", "exact(kubectl -n a)", [], ["kubectl -n a get pods"]],
];

describe("the reach of a grant", () => {
  const project = new Project({ "app.db": "", "torn.db": "", "torn.db-journal": "" });
  project.home.write({ "own.db": "" });

  for (const [approved, rule, passes, asks] of CASES) {
    it(approved, () => {
      assert.deepEqual(project.command(approved).always, [rule]);
      const allowed = [...passes, ...asks].filter(
        (line) => project.command(line, { allow: [rule] }).decision === "allow",
      );
      assert.deepEqual(allowed, passes);
    });
  }
});
