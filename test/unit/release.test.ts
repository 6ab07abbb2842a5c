import assert from "node:assert/strict";
import { chmodSync, readFileSync } from "node:fs";
import path from "node:path";
import { contributes } from "../../package.json";
import { withoutRelativeLinks } from "../../scripts/extension";
import { ROOT, scratchFolder } from "../../scripts/project";
import { installPackages } from "../../scripts/system-packages";
import { missingPackages } from "../../scripts/test-run/set-up";
import { Folder } from "../support/folder";

(process.platform === "linux" ? describe : describe.skip)("the tests' set-up", () => {
  const { PATH } = process.env;
  afterEach(() => (process.env.PATH = PATH));

  /** Makes these scripts the only programs on the PATH. */
  const only = (scripts: Record<string, string>) => {
    const bin = new Folder(scratchFolder());
    for (const [name, script] of Object.entries(scripts)) {
      bin.write({ [name]: `#!/bin/sh\n${script}` });
      chmodSync(bin.path(name), 0o755);
    }
    process.env.PATH = bin.root;
    return bin;
  };

  it("lists the package of each missing program", () => {
    only({ git: "", cc: "", go: "", cargo: "", python3: "" });
    const missing = missingPackages().filter((name) => name !== "postgresql");
    assert.deepEqual(missing, ["acl", "attr", "bubblewrap", "jq", "ripgrep", "chromium"]);
  });

  it("installs them with no questions, also after a failed update", () => {
    const bin = only({ "apt-get": 'echo "$DEBIAN_FRONTEND $*" >> "$0.log"; [ "$1" = install ]' });
    installPackages([], true);
    installPackages(["acl", "jq"], true);
    assert.equal(bin.read("apt-get.log"), "noninteractive update -qq\nnoninteractive install -y -qq acl jq\n");
  });

  it("names them and the command where it cannot", () => {
    const says = (cause: string) => new RegExp(`Missing: acl jq. .*${cause}.*\n.*sudo apt-get install acl jq`);
    only({});
    assert.throws(() => installPackages(["acl", "jq"], true), says("no apt-get"));
    only({ "apt-get": "exit 100" });
    assert.throws(() => installPackages(["acl", "jq"], false), says("needs root"));
    assert.throws(() => installPackages(["acl", "jq"], true), says("failed"));
  });
});

describe("the extension's pages", () => {
  it("name a file in place of each relative link", () => {
    const kept = "[c](https://example.com/c) [d](#d)";
    assert.equal(
      withoutRelativeLinks(`[a](docs/a.md#x) ![b](b.png) ${kept}`),
      `a (\`docs/a.md\`) b (\`b.png\`) ${kept}`,
    );
  });

  it("name only commands that exist", () => {
    const page = readFileSync(path.join(ROOT, "media/extension-page.md"), "utf8");
    const named = [...page.matchAll(/\*\*Assent: (.+?)\*\*/g)].map(([, title]) => title);
    assert.notDeepEqual(named, []);
    for (const name of named)
      assert.ok(
        contributes.commands.some(({ title }) => title === name),
        name,
      );
  });
});
