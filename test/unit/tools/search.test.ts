import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { toolbox } from "./toolbox";

describe("glob", () => {
  it("matches a name at any depth, and a path from the folder", async () => {
    const { project, done } = toolbox({ "top.js": "", ".config/x.js": "" });
    assert.equal(await done("glob", { pattern: "*.js" }), ".config/x.js\nlib/main.js\nlib/util.js\ntop.js");
    assert.equal(await done("glob", { pattern: "./lib/{main,none}.js" }), "lib/main.js");
    assert.equal(await done("glob", { pattern: "u*", path: "lib" }), "lib/util.js");
    assert.equal(await done("glob", { pattern: "*.md", path: "~" }), project.home.path("notes/a.md"));
  });

  it("takes the brackets of route folders as names", async () => {
    const { done } = toolbox({ "app/(shop)/[id]/page.tsx": "" });
    assert.equal(await done("glob", { pattern: "app/(shop)/[id]/*.tsx" }), "app/(shop)/[id]/page.tsx");
    assert.equal(await done("glob", { pattern: "*.@(tsx|jsx)" }), "app/(shop)/[id]/page.tsx");
  });

  it("leaves out .git, ignored files and what lies behind links", async () => {
    const { done } = toolbox();
    for (const pattern of ["HEAD", ".env", "alias", "diary.txt"]) {
      assert.equal(await done("glob", { pattern }), "No files match.");
    }
  });

  it("skips secret and denied files, and says so", async () => {
    const { done } = toolbox({ "tls.pem": "" }, { "assent.deny": ["read(vault/**)"] });
    assert.equal(await done("glob", { pattern: "*.{pem,txt}" }), "todo.txt\n[Skipped 2 secret or restricted files.]");
  });

  it("refuses a pattern that leaves the folder", async () => {
    const { project, failed } = toolbox();
    for (const pattern of ["../me/*", "~/*", project.home.path("*")]) {
      assert.match(await failed("glob", { pattern }), /cannot leave the folder/);
    }
  });
});

describe("grep", () => {
  const searches: [object, string][] = [
    [{ pattern: "^(main|util)$" }, "lib/main.js:1:main\nlib/util.js:1:util"],
    [{ pattern: "^(main|util)$", glob: "u*.js" }, "lib/util.js:1:util"],
    [{ pattern: "HELLO", ignore_case: true }, "README.md:1:hello"],
    [{ pattern: "--f(", literal: true }, "-odd: name:1:--f("],
    [{ pattern: "two", context: 1 }, "todo.txt:1-one\ntodo.txt:2:two"],
    [{ pattern: "o", path: "todo.txt", files_only: true }, "todo.txt"],
    [{ pattern: "^saved$" }, "utf16:1:saved\nwindows:1:saved"],
    [{ pattern: "dear|refs/heads|TOKEN|pixels" }, "No matches."],
    [{ pattern: "pixels", path: "image" }, "image:2:pixels"],
  ];
  for (const [args, expected] of searches) {
    it(`finds ${JSON.stringify(args)}`, async () => {
      const { done } = toolbox({
        "-odd: name": "--f(\n",
        windows: "\uFEFFsaved\r\n",
        utf16: Buffer.from("\uFEFFsaved\r\n", "utf16le"),
        image: "\0\npixels\n",
      });
      assert.equal(await done("grep", args), expected);
    });
  }

  it("skips secret and restricted files, and its answer does not depend on what they hold", async () => {
    const files = { "tls.pem": "memo\n", "lib/.env.local": "memo\n", "plans/next.md": "memo\n", "open.txt": "memo\n" };
    const { asked, done } = toolbox(files, { "assent.deny": ["read(vault/**)"], "assent.ask": ["read(plans/**)"] });
    const skipped = "[Skipped 4 secret or restricted files.]";
    assert.equal(await done("grep", { pattern: "^memo" }), `open.txt:1:memo\n${skipped}`);
    assert.equal(await done("grep", { pattern: "absent" }), `No matches.\n${skipped}`);
    assert.equal(asked.length, 0);
  });

  it("skips secrets in a folder that it reaches through a link", async () => {
    const found = await toolbox().done("grep", { pattern: "^(k|dear)$", path: "away" });
    assert.equal(found, "away/diary.txt:1:dear\n[Skipped 1 secret or restricted file.]");
  });

  it("searches a secret file that is named and approved, but never a denied one", async () => {
    const { asked, call, done } = toolbox({}, { "assent.deny": ["read(vault/**)"] });
    assert.equal(await done("grep", { pattern: "TOKEN", path: ".env" }), ".env:1:TOKEN=dummy");
    assert.equal(asked.length, 1);
    assert.equal((await call("grep", { pattern: "memo", path: "vault/memo.txt" })).status, "denied");
  });

  it("caps the number and the length of lines", async () => {
    const { done } = toolbox({ many: "hit\n".repeat(5000), long: `wide${"x".repeat(100_000)}\n` });
    const lines = (await done("grep", { pattern: "hit" })).split("\n");
    assert.deepEqual([lines.length, lines[299]], [301, "many:300:hit"]);
    assert.match(lines[300], /More matches are not shown/);
    assert.match(await done("grep", { pattern: "wide" }), /^long:1:widex{396} \[.{1,60}\]$/);
  });

  it("tells an empty folder from a bad pattern, a missing path and a missing ripgrep", async () => {
    const { project, done, failed } = toolbox();
    mkdirSync(project.path("empty"));
    assert.equal(await done("grep", { pattern: "a", path: "empty" }), "No matches.");
    assert.match(await failed("grep", { pattern: "(" }), /unclosed group/);
    assert.match(await failed("grep", { pattern: "a", path: "missing" }), /no such file/);
    const broken = toolbox({}, {}, { ripgrep: project.path("no-rg") });
    assert.match(await broken.failed("grep", { pattern: "a" }), /no-rg ENOENT/);
  });
});
