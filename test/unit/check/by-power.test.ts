import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { PACKAGE_FOLDERS } from "../../../src/policy/reference-material";
import { loginGrant } from "../../../src/policy/suggest";
import { softwareOf } from "../../../src/sandbox/software";
import { Project, type Options } from "../project";

// Only verdicts: none of these commands runs.
const list = (text: string) => text.trim().split(/\n\s*/);

describe("grants by power", () => {
  const project = new Project();
  const decide = (command: string, options?: Options) => project.command(command, options).decision;

  describe("git -C", () => {
    it("gets plain git's grant with the workspace's own path", () => {
      for (const path of [project.root, ".", "lib/.."]) {
        assert.deepEqual(project.command(`git -C ${path} rebase main`).always, ["run(git rebase *)"]);
        for (const rule of ["run(git rebase *)", `run(git -C ${path} rebase *)`])
          assert.equal(decide(`git -C ${path} rebase main`, { allow: [rule] }), "allow");
      }
    });

    it("gets no more than that", () => {
      const allow = ["run(git push *)", "read(~/**)"];
      for (const words of ["-C ~ push", "-C away push", "-C . -C .. push", "-C . push --tags", "-C . push -f"])
        assert.equal(decide(`git ${words}`, { allow }), "ask", words);
    });
  });

  describe("skills and installed dependencies", () => {
    const READABLE = list(`
      .assent/skills/a/SKILL.md
      .claude/skills/a/SKILL.md
      .agents/skills/a/references/b.md
      .codex/plugins/cache/market/a/1.0/skills/a/SKILL.md
      .cargo/registry/src/index/serde-1/src/lib.rs
      go/pkg/mod/example.com/a@v1/a.go
      .m2/repository/a/a.pom
      other/.venv/lib/python3.12/site-packages/a.py`);
    const CLOSED = list(`
      .assent/config.yaml
      .assent/skills/../.env
      .claude/skills/a/.env
      .claude/skills/out/diary.txt
      .claude/settings.json
      .codex/plugins/cache/market/a/1.0/.mcp.json
      .cargo/credentials.toml
      .cargo/registry/src/a/key.pem
      .m2/settings.xml
      notes/skills/a.md`);
    project.home.write(Object.fromEntries(READABLE.map((path) => [path, ""])));
    symlinkSync(project.home.root, project.home.path(".claude/skills/out"));

    it("are read unasked, after rules, and never written", () => {
      for (const path of READABLE.map((each) => `~/${each}`)) {
        for (const mode of ["default", "plan", "draft"]) assert.equal(decide(`cat ${path}`, { mode }), "allow", path);
        assert.equal(project.check("read_file", { path }).decision, "allow", path);
        assert.equal(decide(`cat ${path}`, { deny: ["read(~/**)"] }), "deny", path);
        assert.equal(decide(`echo a > ${path}`, { mode: "draft" }), "ask", path);
      }
    });

    it("open no secret, and nothing beside them", () => {
      for (const path of CLOSED) assert.equal(decide(`cat ~/${path}`), "ask", path);
    });

    it("are read in the sandbox only where it shows them", () => {
      const stays = (path: string) => project.command(`cat ~/${path}`, { mode: "draft" }).containable;
      assert.deepEqual(READABLE.map(stays), [false, false, false, false, true, true, true, false]);
      const { toolchains } = softwareOf("/home/me", [], {});
      for (const folder of PACKAGE_FOLDERS)
        assert.ok(
          toolchains.some((shown) => `/home/me/${folder}/`.startsWith(`${shown}/`)),
          folder,
        );
    });
  });

  describe("--version and --help", () => {
    it("ask nothing of an installed tool that reads no project for them", () => {
      for (const line of ["make --version", "kubectl --help", "gh pr merge --help", "docker compose up --help"])
        assert.equal(decide(line), "allow", line);
    });

    it("ask where they may run other code, but in a draft", () => {
      const lines = ["yarn --version", "cargo --version", "pytest --help", "./make --version", "vercel deploy --help"];
      for (const line of [...lines, "regen --help", "make deploy --help"])
        assert.deepEqual([decide(line), decide(line, { mode: "draft" })], ["ask", "contain"], line);
      for (const line of ["docker run alpine --help", "gh myalias --help", "ssh example.com regen --help"])
        assert.deepEqual([decide(line), decide(line, { mode: "draft" })], ["ask", "ask"], line);
    });
  });

  describe("ssh", () => {
    const offered = (command: string) =>
      project.command(command).reasons.flatMap(({ effect }) => loginGrant(effect) ?? []);

    it("has a grant for one host and one run", () => {
      assert.deepEqual(offered("ssh box uptime"), [{ rule: "run(ssh box *)", scope: "run" }]);
      assert.equal(offered("ssh -p 2222 me@box -t top")[0].rule, "run(ssh -p 2222 me@box -t *)");
      assert.deepEqual(offered("ssh box -o ProxyCommand=regen"), []);
    });

    it("covers any command there, and none of ssh's own options", () => {
      const allow = ["run(ssh box *)"];
      for (const line of ["ssh box", "ssh box ls -la /etc", "ssh box 'tail /var/log/a | wc -l'"])
        assert.equal(decide(line, { allow }), "allow", line);
      for (const line of list(`
        ssh other uptime
        ssh box -A uptime
        ssh box -L 1:localhost:1
        ssh box -o HostName=other uptime
        ssh box -tJ other uptime
        ssh box -E todo.txt
        ssh box "$(cat todo.txt)"
        ssh box cat < .env`))
        assert.equal(decide(line, { allow }), "ask", line);
      assert.equal(decide("ssh -A box uptime", { allow: ["run(ssh *)"] }), "ask");
    });
  });
});
