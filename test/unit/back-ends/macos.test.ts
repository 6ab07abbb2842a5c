import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { tmpdir } from "node:os";
import { runtimeSettings } from "../../../src/sandbox/portable/settings";
import { WRAP_SCRIPT } from "../../../src/sandbox/portable/wrap.macro";
import { softwareOf } from "../../../src/sandbox/software";

const [COPY, OUTLET] = ["/Users/me/.assent/draft/work", "/private/tmp/assent-own"];
const FILES = {
  writable: [COPY, "/Users/me/.assent/draft/private"],
  readable: ["/usr", OUTLET, "/Users/me/work/.git/objects"],
  hidden: ["/Users/me/work", "/Users/me/.assent", "/usr/local/etc/npmrc"],
  sealed: [`${COPY}/.git/config`],
  outlet: OUTLET,
};

// Only the profile's text is checked: nothing here runs Seatbelt.
describe("the Seatbelt profile that the portable sandbox gets on macOS", () => {
  let rules: string[] = [];
  before(function () {
    if (process.platform === "win32") this.skip();
    const settings = JSON.stringify(runtimeSettings(FILES, 50123, "darwin"));
    const input = `Object.defineProperty(process, "platform", { value: "darwin" });\n${WRAP_SCRIPT}`;
    const command = execFileSync(process.execPath, ["-", settings], { input, cwd: tmpdir(), encoding: "utf8" });
    assert.match(command, /^env .* \/usr\/bin\/sandbox-exec -p /);
    rules = command.split(/\n(?=\()/);
  });
  /** What the last rule says that names both. */
  const verdict = (operation: string, filter: string) =>
    rules.findLast((rule) => rule.split("\n")[0]!.includes(operation) && rule.includes(filter))?.match(/\w+/)![0];

  it("reaches its outlet and its proxy's port, and no other address", () => {
    assert.equal(verdict("network-outbound", `(subpath "${OUTLET}")`), "allow");
    assert.deepEqual([...new Set(rules.join().match(/(?<=(local|remote) ip ")[^"]+/g))], ["localhost:50123"]);
    assert.equal(verdict("network*", ""), undefined);
  });

  it("reads the copy and the repository's objects, but no other personal file", () => {
    const paths = [COPY, "/Users/me/work/.git/objects", "/Users", ...FILES.hidden];
    assert.deepEqual(
      paths.map((each) => verdict("file-read*", `(subpath "${each}")`)),
      ["allow", "allow", "deny", "deny", "deny", "deny"],
    );
  });

  it("writes to the copy, but not to git's settings or the outlet", () => {
    assert.deepEqual(
      [COPY, ...FILES.sealed, OUTLET].map((each) => verdict("file-write*", `(subpath "${each}")`)),
      ["allow", "deny", undefined],
    );
  });

  it("cannot swap a writable folder for a link", () => {
    for (const folder of FILES.writable) assert.equal(verdict("file-write-unlink", `(literal "${folder}")`), "deny");
  });

  it("shows the whole of an editor that lies in the home folder", () => {
    const [app, { execPath }] = ["/Users/me/Applications/Code.app", process];
    process.execPath = `${app}/Contents/Frameworks/Code Helper (Plugin).app/Contents/MacOS/Code Helper (Plugin)`;
    process.versions.electron = "1";
    try {
      assert.ok(softwareOf("/Users/me", [], {}).system.includes(app));
    } finally {
      process.execPath = execPath;
      delete process.versions.electron;
    }
  });
});
