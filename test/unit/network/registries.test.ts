import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { readToolSetup } from "../../../src/sandbox/proxy/registries/setup";
import { UserFiles } from "../../../src/sandbox/proxy/registries/user-files";
import { Project } from "../project";

const SECRET = "hunter2";
const [BEARER, BASIC] = [`Bearer ${SECRET}`, `Basic ${btoa(`me:${SECRET}`)}`];

async function setupOf(files: Record<string, string>, variables: NodeJS.ProcessEnv = {}, project = new Project()) {
  project.home.write(files);
  const user = new UserFiles(project.home.root, { PATH: "", MAVEN_HOME: project.home.root, ...variables }, [
    project.root,
  ]);
  const setup = await readToolSetup(user);
  const own = setup.registries.filter(
    ({ url }) => url.host.endsWith(".test") && !/(files|download|\+f)\/$/.test(url.href),
  );
  const found = Object.fromEntries(own.map(({ url, headers }) => [url.href, Object.values(headers ?? {}).join()]));
  return { found, inside: [...Object.values(setup.files), ...Object.values(setup.variables)].join("\n"), user };
}

type Case = [name: string, files: Record<string, string>, found: Record<string, string>, variables?: NodeJS.ProcessEnv];
const CASES: Case[] = [
  [
    "npm with scopes",
    {
      ".npmrc": `; ours\nregistry = https://a.test/npm\n//a.test/:_authToken=\${T}\n@b:registry=https://b.test/x/\n//b.test/x/:username=me\n//b.test/x/:_password="${btoa(SECRET)}"\n@c:registry=https://c.test/\n//c.test/other/:_authToken=${SECRET}\n`,
    },
    { "https://a.test/npm/": BEARER, "https://b.test/x/": BASIC, "https://c.test/": "" },
    { T: SECRET },
  ],
  ["npm's variables", {}, { "https://a.test/": BASIC }, { npm_config_registry: `https://me:${SECRET}@a.test` }],
  [
    "pnpm",
    { ".config/pnpm/rc": `registry=https://a.test\n//a.test/:_auth=${btoa(`me:${SECRET}`)}\n` },
    { "https://a.test/": BASIC },
  ],
  [
    "yarn 1",
    {
      ".yarnrc": '# ours\nregistry "https://a.test"\n"@b:registry" "https://b.test"\n',
      ".npmrc": `//b.test/:_authToken=${SECRET}`,
    },
    { "https://a.test/": "", "https://b.test/": BEARER },
  ],
  [
    "yarn 4",
    {
      ".yarnrc.yml": `npmRegistryServer: https://a.test\nnpmAuthToken: \${T:-${SECRET}}\nnpmScopes:\n  b:\n    npmRegistryServer: https://b.test\n  c:\n    npmRegistryServer: https://c.test\nnpmRegistries:\n  //b.test:\n    npmAuthIdent: me:${SECRET}\n`,
    },
    { "https://a.test/": BEARER, "https://b.test/": BASIC, "https://c.test/": "" },
  ],
  [
    "bun",
    {
      ".bunfig.toml": `[install]\nregistry = { url = "https://a.test", token = "$T" }\n[install.scopes]\nb = "https://me:${SECRET}@b.test"\n`,
    },
    { "https://a.test/": BEARER, "https://b.test/": BASIC },
    { T: SECRET },
  ],
  [
    "pip",
    {
      ".pip/pip.conf": `[global]\nIndex_URL: https://me:${SECRET}@a.test/r/simple\nextra-index-url =\n  https://b.test/b\n  # old\n  https://c.test/c\n`,
      ".netrc": `machine b.test\n  login me\n  password "${SECRET}"\ndefault login other password ${SECRET}\n`,
    },
    {
      "https://a.test/r/simple/": BASIC,
      "https://a.test/r/packages/": BASIC,
      "https://b.test/b/": BASIC,
      "https://c.test/c/": "",
    },
  ],
  [
    "uv",
    {
      ".config/uv/uv.toml": `[[index]]\nname = "a-1"\nurl = "https://a.test/a"\ndefault = true\n[pip]\nindex-url = "https://me:${SECRET}@b.test/b"\n`,
    },
    { "https://a.test/a/": BASIC, "https://b.test/b/": BASIC, "https://c.test/c/": "" },
    { UV_INDEX_A_1_USERNAME: "me", UV_INDEX_A_1_PASSWORD: SECRET, UV_INDEX: "c=https://c.test/c" },
  ],
  [
    "cargo",
    {
      ".cargo/config.toml":
        '[registries]\na = { index = "sparse+https://a.test/i/" }\n[source.mirror]\nregistry = "sparse+https://b.test/"\n',
      ".cargo/credentials.toml": `[registries.a]\ntoken = "${BEARER}"\n`,
    },
    { "https://a.test/i/": BEARER, "https://b.test/": "" },
  ],
  [
    "Go",
    {
      ".config/go/env": `GOPROXY=https://me:${SECRET}@a.test/go|b.test,direct\nGOSUMDB=sum.test+abc https://c.test/sum\n`,
    },
    { "https://a.test/go/": BASIC, "https://b.test/": "", "https://c.test/sum/": "" },
  ],
  [
    "Maven",
    {
      ".m2/settings.xml": `<?xml version="1.0"?>\n<settings>\n<servers><server><id>a</id><username>me</username><password>\${env.T}</password></server><server><id>b</id><configuration><httpHeaders><property><name>Private-Token</name><value>${SECRET}</value></property></httpHeaders></configuration></server></servers>\n<mirrors><!-- ${SECRET} --><mirror><id>a</id><url> https://a.test/m </url><mirrorOf>*</mirrorOf></mirror></mirrors>\n<profiles><profile><properties><gpg.passphrase>${SECRET}</gpg.passphrase></properties><repositories><repository><id>b</id><url>https://b.test/m</url></repository></repositories></profile></profiles></settings>`,
    },
    { "https://a.test/m/": BASIC, "https://b.test/m/": SECRET },
    { T: SECRET },
  ],
  [
    "Gradle",
    {
      ".gradle/init.d/mirror.gradle.kts": 'allprojects { repositories { maven { url = uri("https://a.test/m") } } }\n',
      ".gradle/gradle.properties": `password=${SECRET}\n`,
    },
    { "https://a.test/m/": "" },
  ],
];

describe("the registries that the user's tools are set up for", () => {
  for (const [name, files, expected, variables] of CASES)
    it(`are found for ${name}, and named in the sandbox without credentials`, async () => {
      const fromWindows = Object.entries(files).map(([file, text]) => [file, `\uFEFF${text.replaceAll("\n", "\r\n")}`]);
      for (const saved of [files, Object.fromEntries(fromWindows)]) {
        const { found, inside } = await setupOf(saved, variables);
        assert.deepEqual(found, expected);
        for (const secret of [SECRET, btoa(SECRET), btoa(`me:${SECRET}`)]) assert.ok(!inside.includes(secret), inside);
        if (name !== "cargo")
          for (const address of Object.keys(expected)) assert.ok(inside.includes(new URL(address).host), address);
      }
    });

  it("are never those of a file in the workspace", async () => {
    const project = new Project({ npmrc: "registry=https://a.test", "pip.conf": "[global]\nindex-url=https://b.test" });
    symlinkSync(project.path("npmrc"), project.home.path(".npmrc"));
    assert.deepEqual((await setupOf({}, { PIP_CONFIG_FILE: project.path("pip.conf") }, project)).found, {});
  });

  it("leave out a file that cannot be parsed, which is named but not quoted", async () => {
    const { user } = await setupOf({ ".cargo/credentials.toml": `token = ${SECRET}` });
    assert.deepEqual(user.problems, [
      `${user.home}/.cargo/credentials.toml is not valid TOML, so its registries are not known.`,
    ]);
  });
});
