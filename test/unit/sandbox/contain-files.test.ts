import assert from "node:assert/strict";
import { chmodSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { alsoAsOrdinaryUser, useContained, useVariables } from "./contained";

const numbered = (count: number, name: (at: number) => string) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [name(at), "hush"]));

describe("the files of a contained command", () => {
  const open = useContained();
  const setVariables = useVariables();
  alsoAsOrdinaryUser(__filename);
  const finding = (...folders: string[]) => `grep -Rsl hush ${folders.join(" ")} | sort; echo end`;

  it("leave out secrets, also through links", async () => {
    const box = open({
      ".env": "hush",
      "a/b/server key.pem": "hush",
      ".aws/config": "hush",
      "shared/vars": "hush",
      ".env.example": "hush",
    });
    symlinkSync(".env", box.path("alias"));
    symlinkSync("../shared/vars", box.path("a/.env"));
    assert.deepEqual(await box.run(finding(".")), { text: "./.env.example\nend\n[Exit code 0]", changed: [] });
    const { text, changed } = await box.run("mv .env x; ln .env y; rm .env; echo new > .env; mv a/b c; cat x y c/*");
    assert.doesNotMatch(text, /hush/);
    assert.ok(!changed.includes(".env"));
  });

  it("leave out what a rule restricts, and show a secret that a rule names", async () => {
    const rules = { deny: ["read(vault/**)", "read(*.csv)"], ask: ["read(plan.md)"], allow: ["read(.env.test)"] };
    const box = open({ "vault/a/b": "hush", "data/x.csv": "hush", "plan.md": "hush", ".env.test": "hush" }, { rules });
    assert.equal(await box.output(finding(".")), "./.env.test\nend");
  });

  it("leave out a secret that was made a moment ago", async () => {
    const box = open({ "deep/er/readme": "", "conf/vars": "hush" });
    await box.run("sleep 0.1");
    assert.equal(await box.output(finding(".")), "./conf/vars\nend");
    box.write({ "deep/er/.env": "hush", "new/id_rsa": "hush" });
    symlinkSync("conf", box.path(".ssh"));
    assert.equal(await box.output(finding(".")), "end");
  });

  it("leave out a secret in a folder that cannot be listed, or under a name that is not UTF-8", async () => {
    const box = open({ "shut/.env": "hush", "odd/readme": "" });
    chmodSync(box.path("shut"), 0o100);
    writeFileSync(Buffer.concat([Buffer.from(box.path("odd/")), Buffer.from([0xff]), Buffer.from(".pem")]), "hush");
    assert.doesNotMatch(await box.output("chmod 700 shut; cat shut/.env odd/*"), /hush/);
  });

  it("hide thousands of secrets, in one folder or apart", async () => {
    const box = open(
      numbered(3100, (at) => `vault/${at}`),
      { rules: { deny: ["read(vault/**)"] } },
    );
    assert.equal(await box.output(finding(".")), "end");
    box.write(numbered(3100, (at) => `${at}.key`));
    assert.equal(await box.output(finding(".")), "end");
  });

  it("keep many secrets unread and unchanged, without a mount for each", async () => {
    const box = open({ ...numbered(40, (at) => `lib/${at}/test.pem`), "lib/39/a.js": "", "lib/39/long-vars": "hush" });
    symlinkSync("lib/39/long-vars", box.path("lib.key"));
    chmodSync(box.path("lib/39"), 0o750);
    assert.equal(await box.output("grep -c test.pem /proc/self/mounts; stat -c %a lib/39"), "0\n750");
    assert.match(await box.output("cat lib/39/test.pem"), /Permission denied/);
    const { text, changed } = await box.run(
      `chmod 600 lib/*/*.pem; ${finding(".")}; for f in lib/39/*; do echo new >> $f; done; rm -r lib/37`,
    );
    assert.match(text, /^(chmod.*\n)*end\n/);
    assert.deepEqual(changed, ["lib/39/a.js"]);
  });

  it("show a committed file with a secret's name, until it is changed or a rule restricts it", async () => {
    const box = open({ ".npmrc": "hush", ".env.test": "old", "a.pem": "hush" }, { rules: { deny: ["read(a.pem)"] } });
    box.commit();
    box.write({ ".env.test": "hush" });
    assert.equal(await box.output(`${finding("--exclude-dir=.git", ".")}; git status -s`), "./.npmrc\nend");
  });

  it("still hide secrets after output has replaced their folder with a link", async () => {
    const box = open({ ".gitignore": "out\n", "out/readme": "" });
    box.git("init");
    await box.run(`rm -r out; ln -s ${box.outside.root} out`);
    box.write({ "out/.env": "hush" });
    assert.doesNotMatch(await box.output("cat out/.env"), /hush/);
    assert.equal(box.outside.has(".env"), false);
  });

  it("show the public certificates of a Python environment", async () => {
    const file = ".venv/lib/python3.12/site-packages/certifi/cacert.pem";
    assert.equal(await open({ [file]: "roots" }).output(`cat ${file}`), "roots");
    const denied = open({ [file]: "hush" }, { rules: { deny: ["read(.venv/**)"] } });
    assert.equal(await denied.output(finding(".")), "end");
  });

  it("hold toolchains of the home folder, but no personal files or credentials", async () => {
    const box = open();
    const personal = [
      "diary.txt",
      ".ssh/id_rsa",
      ".npmrc",
      ".cargo/credentials.toml",
      ".m2/settings.xml",
      ".gradle/gradle.properties",
      ".cache/browser/page",
      ".local/share/notes/a",
      ".nvm/versions/node/v20/etc/npmrc",
      ".pyenv/.env",
      "app/notes.txt",
      ".assent/.env",
    ];
    box.home.write(Object.fromEntries(personal.map((file) => [file, "hush"])));
    box.home.write({
      ".cargo/config.toml": '[registries.own]\nindex = "https://me:hush@example.com"\ntoken = "hush"\n',
      ".m2/repository/a.jar": "jar\n",
      "app/bin/tool": '#!/bin/sh\ncat "$(dirname "$0")/../lib/data"',
      "app/lib/data": "data\n",
    });
    chmodSync(box.home.path("app/bin/tool"), 0o755);
    setVariables({
      PATH: [process.env.PATH, ...["app/bin", ".local/bin", "bin", ""].map((name) => box.home.path(name))].join(":"),
    });
    delete process.env.CARGO_HOME;
    assert.equal(await box.output(finding(box.outside.root)), "end");
    assert.equal(
      await box.output("tool; cat ~/.m2/repository/a.jar ~/.cargo/config.toml"),
      'data\njar\n[registries.own]\nindex = "https://example.com"',
    );
  });

  it("hold a program that a link on the PATH leads to, but nothing restricted beside the link", async () => {
    const box = open({}, { rules: { deny: ["read(~/bin/notes.txt)", "read(~/.nvm/**)"] } });
    box.home.write({ "bin/notes.txt": "hush", ".nvm/a": "hush", "kit/plan": "hush", "kit/lib/data": "data" });
    box.home.write({ "kit/bin/tool": "#!/bin/sh\ncat ~/kit/lib/data" });
    chmodSync(box.home.path("kit/bin/tool"), 0o755);
    symlinkSync("../kit/bin/tool", box.home.path("bin/tool"));
    setVariables({ PATH: `${process.env.PATH}:${box.home.path("bin")}` });
    assert.equal(await box.output("tool"), "data");
    assert.equal(await box.output(finding("~")), "end");
  });

  for (const venv of [".venv", "server/venv"]) {
    it(`hold the Python that ${venv} was made from, but no other place that such a link names`, async () => {
      const box = open({ [`${venv}/pyvenv.cfg`]: "", [`${venv}/bin/activate`]: `PATH="$PWD/${venv}/bin:$PATH"` });
      box.write({ "other/pyvenv.cfg": "", "other/bin/activate": "" });
      box.home.write({ "miniconda3/lib/python3.12/os.py": "library", "miniconda3/.condarc": "hush" });
      box.home.write({ "miniconda3/conda-meta/history": "", "kit/bin/python3.12": "hush", "kit/lib/data": "hush" });
      box.home.write({ "miniconda3/bin/python3.12": "#!/bin/sh\ncat ~/miniconda3/lib/python3.12/os.py" });
      chmodSync(box.home.path("miniconda3/bin/python3.12"), 0o755);
      symlinkSync("python3.12", box.home.path("miniconda3/bin/python"));
      symlinkSync(box.home.path("miniconda3/bin/python"), box.path(`${venv}/bin/python`));
      symlinkSync(box.home.path("kit/bin/python3.12"), box.path("other/bin/python"));
      symlinkSync("python", box.path(`${venv}/bin/python3`));
      assert.equal(await box.output(`${venv}/bin/python`), "library");
      assert.equal(await box.output(`. ${venv}/bin/activate && python3`), "library");
      assert.equal(await box.output(finding("~")), "end");
    });
  }

  it("hold no secret of the system", async () => {
    assert.equal(
      await open().output(
        "ls -d /etc/passwd /etc/{shadow,ssh,ssl/private,environment} /var/lib /sys /run/* 2>/dev/null",
      ),
      "/etc/passwd\n/run/assent",
    );
  });

  for (const [name, layout] of Object.entries({
    "the workspace in the home folder": { root: "me/work" },
    "the home folder as the workspace": { root: "me", store: "state" },
    "odd characters in the paths": { root: "a:b, c\\d $e" },
  })) {
    it(`are right with ${name}`, async () => {
      const box = open({ "a.txt": "a\n" }, layout);
      box.home.write({
        ".ssh/id_rsa": "hush",
        ".nvm/tool": "tool\n",
        ...(box.home.root !== box.root && { diary: "hush" }),
      });
      mkdirSync(box.store, { recursive: true });
      writeFileSync(`${box.store}/log`, "hush");
      const result = await box.run(`cat a.txt ~/.nvm/tool; echo b > b.txt; ${finding(box.outside.root, "/var/tmp")}`);
      assert.deepEqual(result, { text: "a\ntool\nend\n[Exit code 0]", changed: ["b.txt"] });
    });
  }

  it("are not copied where the store or the home folder is in the workspace", async () => {
    await assert.rejects(
      open({}, { store: "work/state" }).run("true"),
      /nothing ran: Assent's store is in the workspace/,
    );
    await assert.rejects(
      open({}, { home: "work/me", store: "state" }).run("true"),
      /the home folder is in the workspace/,
    );
  });

  it("are found where the workspace is opened through a link", async () => {
    const real = open({ "a.txt": "a\n", ".env": "hush" });
    symlinkSync(real.root, real.outside.path("link"));
    const box = open({}, { root: real.outside.path("link") });
    assert.equal(await box.output(`cat ${box.path("a.txt")}; ${finding(".")}`), "a\nend");
  });

  it("let git work on a copy, with the user's name, but not see a remote's password", async () => {
    const box = open({ "a.txt": "a\n" });
    box.commit();
    box.git("remote", "add", "origin", "https://hush@example.com/a.git");
    box.git("config", "http.https://example.com/.extraheader", "AUTHORIZATION: basic hush");
    box.home.write({ ".gitconfig": '[user]\nname = A "B" C\n[github]\ntoken = hush\n' });
    const { text, changed } = await box.run(
      `echo b > a.txt; git status -s; git config user.name; git remote get-url origin; ${finding(".git/config", "~")}; git add .`,
    );
    assert.match(text, /^ M a.txt\nA B C\nhttps:\/\/example.com\/a.git\nend\n\[Exit code 0/);
    assert.equal(box.git("status", "--short"), "");
    assert.deepEqual(changed, ["a.txt"]);
  });

  it("include a repository above the workspace folder, without its secrets", async () => {
    const whole = open({ "part/a.txt": "a\n", "other.txt": "other" });
    whole.commit();
    whole.write({ ".env": "hush" });
    assert.equal(
      await open({}, { root: whole.path("part") }).output(`${finding("..")}; git show HEAD:other.txt`),
      "end\nother",
    );
  });

  it("leave out a repository above that tracks nothing of the workspace", async () => {
    const whole = open({ "other.txt": "hush" });
    whole.commit();
    assert.equal(await open({ "a.txt": "" }, { root: whole.path("part") }).output("ls -A .."), "part");
  });

  it("include a copy of a worktree's repository, but not its other checkout", async () => {
    const main = open({ "a.txt": "a\n" });
    main.commit();
    main.write({ "draft.txt": "hush" });
    main.git("remote", "add", "origin", "https://me:hush@example.com/a.git");
    main.git("worktree", "add", "../tree");
    const box = open({}, { root: main.outside.path("tree") });
    assert.equal(await box.output(`git log --format=%s; ${finding(main.root)}; git branch new`), "Start\nend");
    assert.equal(main.git("branch", "--list", "new"), "");
  });

  it("do not include another repository that a .git file merely names", async () => {
    const other = open({ "a.txt": "a\n" });
    other.commit();
    const box = open({ ".git": `gitdir: ${other.path(".git")}\n` });
    assert.match(await box.output(`ls ${other.path(".git")}`), /No such file/);
  });
});
