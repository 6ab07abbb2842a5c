import assert from "node:assert/strict";
import { homedir } from "node:os";
import path from "node:path";
import type { Answer } from "../../../src/gate/approver";
import { onPath } from "../../../src/paths/on-path";
import { write } from "../../support/calls";
import type { Files } from "../../support/folder";
import { APPLY, KEEP, repository, useDrafting } from "../drafts/drafting";
import { cratePages, goModulePages, npmPackage, WHEEL, wheel } from "./packages";
import { COMPANY, useServers, useToolVariables } from "./servers";

const TOKEN = "registry-credential-0123456789";
const BASIC = `Basic ${Buffer.from(`me:${TOKEN}`).toString("base64")}`;
const ALWAYS: Answer = { choice: "always" };
const COMMIT = "git add -A && git commit -qm 'Use twice'";
/** Its pattern does not find itself. */
const FIND_TOKEN = `node -e 'console.log(child_process.execSync("env; grep -rsIh . $HOME/.[a-z]*rc $HOME/.config $HOME/.cargo/*.toml /run/assent/*.pem || true", { maxBuffer: 1e9 }).toString().match(/credential-012345678[9]|PRIVATE KEY-/g))'`;

describe("installing in a draft, from the user's own registry", function () {
  this.timeout(180_000);
  const { open } = useDrafting();
  const [serve, setVariables] = [useServers(), useToolVariables()];

  function projectWith(tool: string, files: Files, inHome: Files) {
    const project = repository({ ".gitignore": ".env\nnode_modules/\n.venv/\ntarget/\n__pycache__/\n", ...files });
    project.home.write({ "company.crt": COMPANY.certificate, ...inHome });
    // These find their versions below the real home folder.
    const { RUSTUP_HOME = path.join(homedir(), ".rustup"), PYENV_ROOT = path.join(homedir(), ".pyenv") } = process.env;
    setVariables({ RUSTUP_HOME, PYENV_ROOT });
    return onPath([tool], process.env.PATH) ? project : undefined;
  }

  /** The steps need one grant and the review, and leave a commit. */
  async function completes(
    project: ReturnType<typeof repository>,
    steps: Parameters<ReturnType<typeof open>["work"]>[0],
  ) {
    const { work, outputs, asked } = open(project, [ALWAYS, APPLY]);
    await work([...steps, COMMIT, FIND_TOKEN]);
    for (const output of outputs) assert.doesNotMatch(output, /Exit code [^0]|Not allowed|failed:/);
    assert.match(outputs.at(-2)!, /^null/);
    assert.deepEqual([asked.length, asked[0]!.verdict.always, asked[1]!.draft?.commits.length], [2, ["@packages"], 1]);
    assert.equal(project.git("log", "-1", "--format=%s"), "Use twice");
    return outputs.join("\n");
  }

  it("adds, tests and commits with npm, whose install scripts run inside", async function () {
    const registry = await serve({ secure: true, authorization: `Bearer ${TOKEN}` });
    const postinstall = "touch ~/installed";
    Object.assign(registry.pages, npmPackage(`${registry.url}/npm/`, "@corp/twice", { postinstall }));
    const npmrc = `@corp:registry=${registry.url}/npm/\n//${registry.host}/npm/:_authToken=${TOKEN}\ncafile=~/company.crt\n`;
    const scripts = { build: "node --check a.test.js", test: "node --test" };
    const project =
      projectWith("npm", { "package.json": JSON.stringify({ scripts }) }, { ".npmrc": npmrc }) ?? this.skip();
    const output = await completes(project, [
      `npm install @corp/twice && node -p "fs.readdirSync(os.homedir()).join(os.EOL)"`,
      write("a.test.js", 'require("assert").equal(require("@corp/twice")(2), 4);\n'),
      "npm run build && npm test",
    ]);
    assert.match(output, /^installed$[^]*pass 1/m);
    assert.equal(project.home.has("installed"), false);
    assert.match(project.read("package-lock.json"), new RegExp(`${registry.url}/npm/@corp/twice/-/`));
  });

  it("adds, tests and commits with pip, whose index names files outside its own folder", async function () {
    const index = await serve({ secure: true, authorization: BASIC });
    index.pages["/simple/twice/"] = `<a href="/blobs/1/${WHEEL}">${WHEEL}</a>`;
    index.pages[`/blobs/1/${WHEEL}`] = wheel();
    const conf = `[global]\nindex-url = https://me:${TOKEN}@${index.host}/simple\ncert = ~/company.crt\n`;
    const project = projectWith("python3", {}, { ".config/pip/pip.conf": conf }) ?? this.skip();
    const output = await completes(project, [
      "python3 -m venv .venv && .venv/bin/pip install twice && .venv/bin/pip freeze > requirements.txt",
      write(
        "test_a.py",
        "import twice, unittest\nclass A(unittest.TestCase):\n  def test(self): assert twice.twice(2) == 4\n",
      ),
      ".venv/bin/python -m compileall -q test_a.py && .venv/bin/python -m unittest",
    ]);
    assert.match(output, /Ran 1 test/);
    assert.equal(project.read("requirements.txt"), "twice==1.0\n");
  });

  const CRATE = {
    "Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\n',
    "src/lib.rs": "",
  };
  const RUST_TEST = write("src/lib.rs", "#[test]\nfn doubles() { assert_eq!(twice::twice(2), 4); }\n");

  async function cargoProject() {
    const registry = await serve({ secure: true, authorization: TOKEN });
    Object.assign(registry.pages, cratePages(registry.url));
    const project = projectWith("cargo", CRATE, {
      ".cargo/config.toml": `[registries.corp]\nindex = "sparse+${registry.url}/index/"\n[source.crates-io]\nreplace-with = "corp"\n`,
      ".cargo/credentials.toml": `[registries.corp]\ntoken = "${TOKEN}"\n`,
    });
    setVariables({ SSL_CERT_FILE: project?.home.path("company.crt") });
    return project;
  }

  it("adds, builds, tests and commits with cargo", async function () {
    const project = (await cargoProject()) ?? this.skip();
    const output = await completes(project, [
      "echo 'twice = \"1\"' >> Cargo.toml",
      RUST_TEST,
      "cargo build && cargo test",
    ]);
    assert.match(output, /1 passed/);
  });

  it("still has its downloads when the sandbox has ended", async function () {
    const project = (await cargoProject()) ?? this.skip();
    project.home.write({ ".cargo/registry/CACHEDIR.TAG": "" });
    const first = open(project, [ALWAYS, KEEP]);
    await first.work(["echo 'twice = \"1\"' >> Cargo.toml && cargo fetch", RUST_TEST]);
    first.conversation().close();
    const second = open(project, [KEEP]);
    await second.reopen(first.conversation().id);
    await second.work(["cargo test --offline"]);
    assert.match(second.outputs[0]!, /1 passed/);
    assert.equal(project.home.has(".cargo/registry/cache"), false);
  });

  it("adds, builds, tests and commits with go", async function () {
    const registry = await serve({ secure: true, authorization: BASIC });
    Object.assign(registry.pages, goModulePages());
    const project =
      projectWith(
        "go",
        { "go.mod": "module app\n\ngo 1.20\n" },
        {
          ".config/go/env": `GOPROXY=${registry.url}/go\nGOSUMDB=off\n`,
          ".netrc": `machine localhost login me password ${TOKEN}\n`,
        },
      ) ?? this.skip();
    setVariables({ NODE_EXTRA_CA_CERTS: project.home.path("company.crt") });
    const test =
      'package app\nimport ("testing"; "corp.test/twice")\nfunc TestA(t *testing.T) { if twice.Twice(2) != 4 { t.Fail() } }\n';
    const output = await completes(project, [
      "go get corp.test/twice",
      write("a_test.go", test),
      "go build ./... && go test -vet=off",
    ]);
    assert.match(output, /^ok\s+app/m);
  });
});
