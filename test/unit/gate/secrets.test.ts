import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { writeFileSync } from "node:fs";
import * as z from "zod";
import { secretsOfFile } from "../../../src/gate/secrets/values";
import { isSecretPath } from "../../../src/policy/sensitive";
import { defineTool } from "../../../src/tools/define";
import type { Files } from "../../support/folder";
import { Project } from "../project";
import { gated, toolbox } from "../tools/toolbox";
import { openGate } from "./open-gate";

const KEY = "q7Zp2Lx9Vb4Nc8Rt5Yw1Hk3M";
const OTHER = "f3Gd8Js1Ue6Ao9Xi2Tn7Bm4C";
const MASK = /\[secret:\w{8}\]/;
const ENV = `PORT=3000\nNODE_ENV=development\nAPI_KEY=${KEY}\n`;
const masks = (text: string) => text.replace(new RegExp(MASK, "g"), "■");
const node = (code: string) => ({ language: "javascript", code: `const fs = require("fs"); ${code}` });
const PRINT = node(`console.log(fs.readFileSync(".env", "utf8"))`);
const withKey = (files: Files = {}, settings = {}) => toolbox({ ".env": ENV, ...files }, settings);

describe("the values of a secret file", () => {
  for (const [name, text, values] of [
    [".env", `export DB_PASSWORD="two words!" # note\n# OLD_TOKEN=hunter22\n`, ["two words!", "hunter22"]],
    [".env", `ANY=${KEY}\nDB_PW={hunter22\ndbPass=84629173\n`, [KEY, "{hunter22", "84629173"]],
    [".env", `SECRET="first-line\nsecond-line"\n`, ["first-line", "second-line"]],
    [".env", `DB=postgres://app:p%40ss-1@localhost:5432/shop\nRPC=https://a.example/v2/${KEY}`, ["p%40ss-1", KEY]],
    [".env", "PORT=3000\nDEBUG=true\nHOST=localhost\nDB_PASSWORD=postgres\nMODEL=gpt-4o-mini\nMAX_TOKENS=100000\n", []],
    [".env", "REGION=us-east-1\nAUTH_URL=http://localhost:3000\nKEY_FILE=./a.pem\nTOKEN=${OTHER}\nAPI_KEY=\n", []],
    [".env", "AUTH_PROVIDER=google-oauth2\nAPI_KEY=your-key-here\nDB=postgres://postgres:postgres@db/shop\n", []],
    [".env", "SORT_KEY=created_at\nAUTH_STRATEGY=email_password\nTOKEN_STORAGE=localStorage\nBYPASS=enabled", []],
    [".env", "AUTH_REDIRECT=/dashboard\nSESSION_COOKIE=connect.sid\nKEY_VAULT=my-vault\nPASSWORD_HASHER=argon2id", []],
    [
      ".env",
      "ENCRYPTION_KEY=blue-horse\nDB_PASSWORD_PROD=red.fox\nX_KEY=my-secret",
      ["blue-horse", "red.fox", "my-secret"],
    ],
    [".npmrc", `registry=https://a.example/\n//a.example:4873/:_authToken=${KEY}\n`, [KEY]],
    ["config", "url = https://me:swordfish@a.example/x.git", ["me:swordfish"]],
    [".env", "A_PASSWORD=supersecret\nB_PASSWORD=password", ["supersecret"]],
    [".netrc", "machine a.example login me password hunter22\n", ["hunter22"]],
    [".pgpass", "db:5432:shop:me:hunter22\n", ["hunter22"]],
    [".git-credentials", `https://me:hunter22@a.example\nhttps://${KEY}@b.example\n`, ["hunter22", KEY]],
    ["credentials", `[default]\nregion = eu-west-1\naws_secret_access_key = /${KEY}\n`, [`/${KEY}`]],
    ["config.json", `{"n":1,"auths":{"a.example":{"auth":"${KEY}"}},"credsStore":"osx-keychain"}`, [KEY]],
    ["secrets.yaml", `db:\n  password: hunter22\n  key: |\n    ${KEY}\n  name: shop-db\n`, ["hunter22", KEY]],
    ["settings.xml", "<server><password>hunter22</password></server>", ["hunter22"]],
    ["master.key", `${KEY}\n`, [KEY]],
    ["ca.pem", `-----BEGIN CERTIFICATE-----\n${KEY}\n-----END CERTIFICATE-----\n`, []],
  ] as const) {
    it(`are ${JSON.stringify(values)} in ${JSON.stringify(text)}`, () =>
      assert.deepEqual(new Set(secretsOfFile(name, text)), new Set(values)));
  }
});

describe("a copy of a secret file", () => {
  const copies =
    ".env copy|.env copy 2|.env (1)|.env - Copy|.env~|#.env#|Copy of .env|Copy of .env.local|.env.local copy|server.key.bak|server.key~|" +
    ".server.key.swp|server.pem.2024-01-31|server.key.bak.1|id_rsa.old|Copy of id_rsa|credentials (1).json|secrets copy.yaml|" +
    "secrets - Kopie.yml|secrets.old.json|.npmrc.orig|.netrc_backup|prod.env.save|.aws.bak/credentials|.env.swp";
  for (const name of copies.split("|")) it(`is secret as ${name}`, () => assert.ok(isSecretPath(`/work/${name}`)));
  for (const name of ["main.ts.bak", ".env.example", "id_rsa.pub", "a.key.ts", "old-secrets.md"])
    it(`is not ${name}`, () => assert.ok(!isSecretPath(`/work/${name}`)));

  it("is skipped by grep", async () => {
    const { done } = toolbox({ ".env copy": "needle\n", "server.key.bak": "needle\n" });
    assert.match(await done("grep", { pattern: "needle" }), /^No matches.\n\[Skipped 2 secret/);
  });
});

describe("a known secret in a result", () => {
  it("is masked in output, files, searches, other tools and errors, and ordinary values stay", async () => {
    const failing = defineTool({
      name: "failing",
      description: "",
      schema: z.object({}),
      prepare: () => ({ apply: () => Promise.reject(new Error(`bad key ${KEY}`)) }),
    });
    const { done, failed } = gated([failing], undefined, new Project({ ".env": ENV, "a/log.txt": `key ${KEY}.\n` }));
    assert.match(masks(await done("execute_code", PRINT)), /^PORT=3000\nNODE_ENV=development\nAPI_KEY=■\n/);
    assert.equal(masks(await done("read_file", { path: "a/log.txt" })), "1\tkey ■.");
    assert.match(masks(await done("grep", { pattern: "^key" })), /^a\/log.txt:1:key ■\./);
    assert.equal(masks(await failed("failing")), "bad key ■");
    const job = await done("execute_command", { command: "cat a/log.txt", background: true });
    assert.match(masks(job), /^key ■\./);
  });

  it("is known from deep folders, the home folder and files in UTF-16, unless an example has it", async () => {
    const { project, done } = toolbox({
      "a/b/c/.env.local": "TOKEN=hunter-11\r\nSECRET=dev-secret\r\n",
      ".env.example": "SECRET=dev-secret\n",
      "seen.txt": "hunter-11 hunter-22 hunter-33 dev-secret",
    });
    project.home.write({ ".aws/credentials": "aws_secret_access_key=hunter-22" });
    writeFileSync(project.path("prod.env"), "\uFEFFTOKEN=hunter-33\r\n", "utf16le");
    assert.equal(masks(await done("read_file", { path: "seen.txt" })), "1\t■ ■ ■ dev-secret");
  });

  it("is masked in a remote's URL", async () => {
    const { project, done } = toolbox();
    const git = (...args: string[]) => execFileSync("git", args, { cwd: project.root, stdio: "ignore" });
    git("init");
    git("remote", "add", "a", "https://me:hunter22@a.example/x.git");
    git("remote", "add", "b", `https://${KEY}@b.example/x.git`);
    const remotes = masks(await done("execute_command", { command: "git remote -v" }));
    for (const text of [remotes, masks(await done("read_file", { path: ".git/config" }))])
      assert.match(text, /https:\/\/me:■@a.example[^]*https:\/\/■@b.example/);
  });

  it("is masked, where it is a plain word, only as a password", async () => {
    const text = `DB_PASSWORD=■ {"password": "■"} --pass ■ x://me:■@db, sunshine, password: sunshines`;
    const { done } = toolbox({ ".env": "DB_PASSWORD=sunshine\n", "a.txt": text.replaceAll("■", "sunshine") });
    assert.equal(masks(await done("read_file", { path: "a.txt" })), `1\t${text}`);
  });

  it("is not seen in a URL's query or placeholder", async () => {
    const text = "http://localhost:3000?email=a@b.example x://me:DB_PASSWORD@db";
    assert.equal(await toolbox({ "a.txt": text }).done("read_file", { path: "a.txt" }), `1\t${text}`);
  });

  it("is known from the settings of a submodule, and from those that git includes", async () => {
    const header = (key: string) => `[http]\n\textraheader = Authorization: Bearer ${key}\n`;
    const { done } = toolbox({
      ".git/config": "[include]\n\tpath = more\n",
      ".git/more": header(KEY),
      ".git/modules/sub/config": header(OTHER),
      "sub/.git": "gitdir: ../.git/modules/sub\n",
      "a.txt": `${KEY} ${OTHER}`,
    });
    assert.equal(masks(await done("read_file", { path: "a.txt" })), "1\t■ ■");
  });

  it("is masked after the command changed or removed it, and in a file that it has just made", async () => {
    const { done } = withKey();
    const code = `const old = fs.readFileSync(".env", "utf8"); fs.rmSync(".env"); fs.mkdirSync("x/y", { recursive: true });
      fs.writeFileSync("x/y/.env", "KEY=${OTHER}"); console.log(old.slice(-25, -1), "${OTHER}")`;
    assert.match(masks(await done("execute_code", node(code))), /^■ ■\n/);
  });

  it("is masked where a limit cuts it", async () => {
    const at = (column: number) => `${"-".repeat(column - 9)}${KEY}\n`;
    const { done } = withKey({ "a.txt": at(2000), "b.txt": at(400), "c.txt": at(5000) + KEY + "-".repeat(24_991) });
    assert.match(masks(await done("read_file", { path: "a.txt" })), /-■\[15 more/);
    assert.match(masks(await done("grep", { pattern: "-", path: "b.txt" })), /-■ \[\.\.\./);
    assert.match(masks(await done("execute_command", { command: "cat c.txt" })), /-■\n\[.* cut here.\]\n■-/);
    assert.match(masks(await done("execute_command", { command: "cut -c 392-410 b.txt" })), /^■\n/);
  });

  it("is masked line by line where it is a key, also inside JSON", async () => {
    const key = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" });
    const { done } = toolbox({ "server.key": String(key), "a.txt": String(key), "b.txt": JSON.stringify(key) });
    assert.match(masks(await done("read_file", { path: "a.txt", offset: 3, limit: 1 })), /^3\t■\n/);
    assert.match(masks(await done("read_file", { path: "b.txt" })), /KEY-----(\\n■){3}\\n-----END/);
  });

  it("stays in the very read that a person approved, and only that file's", async () => {
    const { done, asked } = withKey({ "b.env": `KEY=${OTHER}`, "a.txt": OTHER });
    assert.match(masks(await done("execute_command", { command: "cat alias a.txt" })), new RegExp(`${KEY}\n■`));
    assert.equal(asked.length, 1);
    assert.match(await done("execute_code", PRINT), MASK);
  });

  it("stays under a rule that names the file, but not for bypass mode alone", async () => {
    for (const [settings, isShown] of [
      [{ allow: ["read(.env)"] }, true],
      [{ defaultMode: "bypass_permissions" }, false],
    ] as const) {
      const project = new Project({ ".env": ENV });
      project.userSettings = "allow" in settings ? settings : { mode: settings.defaultMode };
      const { done, asked } = gated([], undefined, project);
      assert.deepEqual([(await done("read_file", { path: ".env" })).includes(KEY), asked.length], [isShown, 0]);
    }
  });

  it("is masked where it is a variable's, unless reading that one was approved", async () => {
    Object.assign(process.env, { SHOP_TOKEN: KEY, MAIL_TOKEN: OTHER });
    try {
      const command = `echo $SHOP_TOKEN; node -p process.env.MAIL_TOKEN`;
      assert.match(masks(await toolbox().done("execute_command", { command })), new RegExp(`^${KEY}\n■\n`));
    } finally {
      delete process.env.SHOP_TOKEN;
      delete process.env.MAIL_TOKEN;
    }
  });
});

describe("a mask from the model", () => {
  async function masked() {
    const box = withKey({ "a.js": `key = "${KEY}";\nport = 1;\n` });
    return { ...box, mask: MASK.exec(await box.done("read_file", { path: "a.js" }))![0] };
  }

  it("keeps its value in a write, an edit and a patch of the file that holds it", async () => {
    const { done, project, mask } = await masked();
    await done("write_file", { path: "a.js", content: `one = "${mask}";\nport = 2;\n` });
    await done("edit_file", { path: "a.js", old_string: `one = "${mask}"`, new_string: `two = "${mask}"` });
    const hunk = `@@\n two = "${mask}";\n-port = 2;\n+also = "${mask}";`;
    await done("apply_patch", { patch: `*** Begin Patch\n*** Update File: a.js\n${hunk}\n*** End Patch` });
    assert.equal(project.read("a.js"), `two = "${KEY}";\nalso = "${KEY}";\n`);
  });

  it("is refused in any other file, in a command and in code", async () => {
    const { failed, asked, mask } = await masked();
    for (const [tool, args] of [
      ["write_file", { path: "new.txt", content: mask }],
      ["write_file", { path: "a.js", content: "[secret:00000000]" }],
      ["edit_file", { path: "todo.txt", old_string: "one", new_string: mask }],
      ["apply_patch", { patch: `*** Begin Patch\n*** Add File: new.txt\n+${mask}\n*** End Patch` }],
      ["execute_command", { command: `echo '${mask}' > a.js` }],
      ["write_file", { path: "a.js", content: "[secret:…]" }],
      ["execute_command", { command: `echo ${mask.replace(/[[\]]/g, "\\$&")} > a.js` }],
      ["execute_code", node(`fs.writeFileSync("a.js", "${mask}")`)],
    ] as const)
      assert.match(await failed(tool, args), /stands for a secret/);
    assert.equal(asked.length, 0);
  });
});

describe("a secret beside a call's result", () => {
  it("is masked in why an approved edit of its file failed", async () => {
    const { tools, failed, asked } = withKey();
    const stage = () => Promise.reject(new Error(`The nearest line is API_KEY=${KEY}`));
    tools.unshift({ name: "edit_file", description: "", schema: z.object({ path: z.string() }), stage });
    assert.equal(masks(await failed("edit_file", { path: ".env" })), "The nearest line is API_KEY=■");
    assert.equal(asked.length, 1);
  });

  it("is masked in the feedback of a rejection", async () => {
    const ask = async () => ({ choice: "reject", feedback: `Not with ${KEY}` }) as const;
    const { call } = openGate(new Project({ ".env": ENV }), { ask });
    assert.match(masks((await call("execute_code", PRINT)).text), /They said: Not with ■$/);
  });
});
