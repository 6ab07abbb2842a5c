import assert from "node:assert/strict";
import { Project, type Options } from "../project";

const patchOf = (name: string) => `--- a/${name}\n+++ b/${name}\n@@ -1 +1 @@\n-a\n+b\n`;

describe("a * in a rule", () => {
  const project = new Project({
    "fix.patch": patchOf("todo.txt"),
    "next.patch": patchOf("lib/main.js"),
    "hook.patch": patchOf(".github/workflows/a.yml").replaceAll("\n", "\r\n"),
  });
  const allowed = (lines: string[], options: Options) =>
    lines.filter((line) => project.command(line, options).decision === "allow");

  for (const [rehearsal, real] of [
    ["git push --dry-run", "git push"],
    ["git push -n origin a", "git push origin a"],
    ["git push origin a --dry", "git push origin a"],
    ["git commit --dry-run -m a", "git commit -m a"],
    ["git apply --check fix.patch", "git apply fix.patch"],
    ["kubectl apply -f a.yaml --dry-run=client", "kubectl apply -f a.yaml"],
    ["npm run deploy -- --dry-run", "npm run deploy"],
    ["npx wrangler deploy --dry-run", "npx wrangler deploy"],
    ["npx vercel deploy --help", "npx vercel deploy"],
    ["make -n deploy", "make deploy"],
    ["make -sn deploy", "make -s deploy"],
    ["ansible-playbook site.yml --check", "ansible-playbook site.yml"],
    ["node tools/sync.js --dryRun", "node tools/sync.js"],
    ["tools/deploy.sh -x", "tools/deploy.sh"],
    ["ansible-playbook todo.txt -C", "ansible-playbook todo.txt"],
    ["gradle publish -m", "gradle publish"],
    ["helm upgrade a b --dry-run", "helm upgrade a b"],
  ] as const) {
    it(`is not granted for ${rehearsal}`, () => {
      const lines = [rehearsal, real, `${rehearsal} --no-dry-run`, `${rehearsal} --dry-run=none`];
      assert.deepEqual(allowed(lines, { allow: project.command(rehearsal).always }), [rehearsal]);
    });
  }

  const rules: [approved: string, rule: string, passes: string[], asks: string[]][] = [
    [
      "openssl rand -hex 8",
      "run(openssl rand *)",
      ["-hex 16", "-out lib/a 8", "-out /dev/null 8"],
      ["-out ~/.bashrc", "--out=~/a", "-o../a", "-vo../a", "-o.git/config", "-oaway/a", "-out .vscode/a", "-out /etc/a"]
        .concat([
          "-k a,../b",
          "--to=type=file,dest=../a",
          "file:///etc/a",
          "-o.env",
          "-out '../a b'",
          `-out ${"./".repeat(600)}../a`,
        ])
        .map((words) => `${words} 8`),
    ],
    [
      "python3 -m venv .venv",
      "run(python3 -m venv *)",
      ["other"],
      ["--clear ../outside", "--clear lib", "--cle lib", "../a"],
    ],
    [
      "git apply fix.patch",
      "run(git apply *)",
      ["-p1 next.patch"],
      ["-R fix.patch", "--rev fix.patch", "hook.patch", "-"],
    ],
    [
      "npx vercel",
      "run(npx vercel *)",
      [],
      ["deploy --prod", "--prod", "--target=production", "promote a", "env rm a"],
    ],
    ["npx prisma db pull", "run(npx prisma db *)", ["pull"], ["push --accept-data-loss", "push", "execute", "seed"]],
    ["pnpm install --frozen-lockfile", "run(pnpm install *)", ["--offline"], ["left-pad", "-D left-pad", "-C ../me"]],
    ["pip install -r todo.txt", "run(pip install *)", [], ["other", "-r README.md"]],
    ["go get example.com/a", "run(go get *)", [], ["example.com/b"]],
    ["bash tools/make.sh a", "run(bash tools/make.sh *)", ["b"], ["deploy", "../a"]],
    ["cargo run", "run(cargo run *)", ["-- list", "--release"], ["-- deploy", "-- ../a"]],
    ["git push origin a", "run(git push *)", ["-u origin release"], ["--tags", "--all"]],
    ["stripe customers list", "run(stripe customers list *)", ["--limit 3"], ["--live"]],
    ["conda install a", "run(conda install *)", [], ["b"]],
    [
      "node tools/a.js list",
      "run(node tools/a.js *)",
      ["show a"],
      ["deploy", "db:drop", "dropAll", "resetDb", "downgrade", "--remote", "--force", "--publish"],
    ],
    ["npm run dev", "run(npm run *)", ["dev -- --port 1"], ["deploy", "dev -- --clear"]],
    ["patch -p1 -i fix.patch", "run(patch -p1 *)", [], ["-R -i fix.patch"]],
    ["regen sync -n", "run(regen sync -n *)", [], ["--no-dry-run", "--dry-run=false", "--dry-run false", "--execute"]],
  ];
  for (const [approved, rule, passes, asks] of rules) {
    const whole = (rest: string) => rule.slice(4, -2) + rest;
    it(`reaches no further than ${approved}, saved now or as ${rule}`, () => {
      const lines = [...passes, ...asks].map(whole);
      assert.deepEqual(allowed(lines, { allow: [rule] }), passes.map(whole));
      const allow = project.command(approved).always;
      assert.deepEqual(allowed([approved, ...lines], { allow }), [approved, ...passes.map(whole)]);
    });
  }

  it("is granted only after the verb that reads", () => {
    assert.deepEqual(project.command("stripe customers list").always, ["run(stripe customers list *)"]);
  });

  it("covers no patch that the line itself makes", () => {
    const lines = [
      "git diff | git apply -R",
      "git diff -R | git apply",
      "git diff -R > fix.patch; git apply fix.patch",
    ];
    assert.deepEqual(allowed(lines, { mode: "accept_edits", allow: ["run(git apply *)"] }), []);
  });

  it("follows an outside path that the rule names, which is then the user's own", () => {
    const { always, grants } = project.command("regen sync ../me/notes");
    assert.deepEqual([always, grants[0]?.scope], [["run(regen sync ../me/notes *)"], "personal"]);
    const lines = ["regen sync ../me/notes -v", "regen sync ../me/notes -o ../me/notes"];
    assert.deepEqual(allowed(lines, { allow: always }), lines.slice(0, 1));
  });

  it("does not cover a check that prints the environment", () => {
    const printing = ["make -pn", "make -np test", "make --print-data-base", "mvn -X test", "dotnet build -v:diag"];
    const others = ["make -n test", "make -Cpkg test", "mvn test", "npm run build -- --mode env"];
    const lines = [...printing, "npm run env", "just --evaluate", ...others];
    assert.deepEqual(allowed(lines, { allow: ["@checks", "run(npm run *)", "run(just *)"] }), others);
  });
});

describe("a client that follows redirects", () => {
  const project = new Project();
  const allow = ["fetch(example.com)"];
  const decide = (line: string, options: Options) =>
    project.command(`${line} https://example.com`, { allow, ...options }).decision;
  const following = ["curl -L", "curl -fsSL", "curl --location", "wget -O-"];

  it("faces each rule against a host", () => {
    for (const line of [...following, "curl --location-trusted", "curl --loca", "curl -K todo.txt"])
      assert.equal(decide(line, { mode: "bypass", deny: ["fetch(example.org)"] }), "deny", line);
    for (const line of following) assert.equal(decide(line, { ask: ["fetch(*.example.org)"] }), "ask", line);
    assert.equal(decide("curl -Ld a", { deny: ["send(example.org)"] }), "deny");
  });

  it("is told how to go on", () => {
    const because = (host: string) =>
      project.command(`curl -L ${host}`, { deny: ["fetch(example.org)"] }).reasons[0].because;
    assert.match(because("example.com"), /follow none, or use web_fetch$/);
    assert.equal(because("example.org"), "deny rule fetch(example.org)");
  });

  it("is allowed where it follows none, or no rule is against a host", () => {
    for (const line of ["curl -s", "curl -L --max-redirs 0", "wget -O- --max-redirect=0"])
      assert.equal(decide(line, { deny: ["fetch(example.org)"] }), "allow", line);
    for (const line of following) assert.equal(decide(line, { deny: ["send(example.org)"] }), "allow", line);
  });
});
