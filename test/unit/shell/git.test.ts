import assert from "node:assert/strict";
import { Project } from "../project";

describe("git under rules", () => {
  const project = new Project();
  const decides = (expected: Record<string, string>, options: Parameters<Project["command"]>[1]) => {
    const found = Object.keys(expected).map((line) => [line, project.command(line, options).decision]);
    assert.deepEqual(Object.fromEntries(found), expected);
  };

  it("obeys a rule against reading, however the path is named", () => {
    decides(
      {
        "git show HEAD:vault/memo.txt": "deny",
        "git -C lib show HEAD:vault/gone.txt": "deny",
        "git -C lib log -p -- :/vault": "deny",
        "git -C lib log -p -- '../v*.txt'": "deny",
        "git -C lib log -p -- ':(top)v*.txt'": "deny",
        "git log -p -- '*.txt'": "deny",
        "git log -p -- '*memo*'": "deny",
        "git log -p -- 'vault?memo.txt'": "deny",
        "git log -p -- ':(glob)**/memo.txt'": "deny",
        "git blame vault/memo.txt": "deny",
        "git grep memo": "deny",
        "git grep memo -- lib": "allow",
        "git log -p -- '*.[jt]s'": "allow",
        "git status": "allow",
      },
      { deny: ["read(vault/**)"] },
    );
  });

  it("obeys a rule against editing, whatever was granted", () => {
    decides(
      {
        "git rm -r vault": "deny",
        "git mv todo.txt vault": "deny",
        "git checkout -- .": "deny",
        "git mv todo.txt lib": "allow",
      },
      { allow: ["@git-local", "run(git *)"], deny: ["edit(vault/**)"] },
    );
  });

  it("finds a denied subcommand behind global options", () => {
    decides(
      {
        "git -C lib push": "deny",
        "git -c color.ui=never --no-pager push origin": "deny",
        "git --git-dir .git --work-tree=. push": "deny",
        "git commit -m push": "allow",
      },
      { allow: ["run(git *)"], deny: ["run(git push *)"] },
    );
  });

  it("keeps @forge-read to the workspace's repository", () => {
    decides({ "git fetch": "allow", "git -C ~/notes fetch": "ask" }, { allow: ["@forge-read", "read(~/notes/**)"] });
  });
});
