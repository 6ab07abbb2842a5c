import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import path from "node:path";
import { stagedBuild } from "../support/builds";
import { Folder } from "../support/folder";
import type { ScriptedCall } from "../support/model-wire";
import { HookWindow } from "../unit/bridges/hook-support";
import { Peer } from "./peer";

const RULES =
  "deny: [run(touch denied), read(private.txt)]\nallow: [run(sh granted.sh), run(apply_patch)]\nsandbox: off\n";
const LAUNCHER = ".assent/bin/assent";
const PATCH = `*** Begin Patch
*** Add File: new.txt
+new
*** Update File: crlf.txt
@@
 a
-b
+B
*** Update File: unended.txt
*** Move to: moved.txt
@@
-x
+X
 y
*** Delete File: other.sh
*** End Patch
`;

const HOSTS = {
  codex: {
    settings: ".codex/hooks.json",
    // The flag stands in for the user's review under /hooks.
    unchecked: ["exec", "--skip-git-repo-check", "-s", "danger-full-access", "--dangerously-bypass-hook-trust"],
    command: (cmd: string) => ({ tool: "exec_command", input: { cmd } }),
    // It offers the tool itself only to models that it knows, and turns this command into a call of it.
    patch: { tool: "exec_command", input: { cmd: `apply_patch <<'EOF'\n${PATCH}EOF` } },
  },
  copilot: {
    settings: ".copilot/hooks/assent.json",
    unchecked: ["--allow-all", "-p"],
    command: (command: string) => ({ tool: "bash", input: { command, description: "Run it" } }),
    patch: { tool: "apply_patch", input: { input: PATCH } },
  },
};

for (const host of ["codex", "copilot"] as const) {
  describe(`${host} with the installed hook`, () => {
    const { settings, unchecked, command, patch } = HOSTS[host];
    let peer: Peer;
    let project: Folder;
    let window: HookWindow | undefined;

    const assent = async (...args: string[]) => {
      const cli = path.join(await stagedBuild(), "dist/cli.js");
      execFileSync(process.execPath, [cli, "hook", ...args, host, "--yes"], {
        env: peer.env,
        cwd: project.root,
        stdio: "pipe",
      });
    };
    /** Returns all that the model was told. */
    const attempt = async (calls: ScriptedCall[], flags = unchecked) => {
      peer.model.script(...calls.map((call) => ({ calls: [call] })), { text: "Done." }, { text: "Done." });
      const { stdout, stderr } = await peer.run([...flags, "Do the task."], project.root);
      assert.match(stdout, /Done\./, stderr);
      return JSON.stringify(peer.model.requests.map(({ body }) => (body.messages ?? body.input).slice(-2)));
    };

    beforeEach(async () => {
      peer = await Peer.start(host);
      project = new Folder(peer.home.path("project"));
      project.write({ "granted.sh": "touch granted\n", "other.sh": "touch other\n", "private.txt": "a pearl\n" });
      project.write({ "crlf.txt": "a\r\nb\r\n", "unended.txt": "x\ny" });
      peer.home.write({ ".assent/config.yaml": RULES });
      await assent("install");
    });
    afterEach(async () => {
      await window?.close();
      window = undefined;
      await peer.close();
    });

    it("runs what is granted, and neither what is denied nor what needs approval, until it is uninstalled", async () => {
      const told = await attempt(["touch denied", "sh other.sh", "cat private.txt", "sh granted.sh"].map(command));
      assert.match(told, /Assent.*run\(touch denied\)/);
      assert.doesNotMatch(told, /pearl/);
      assert.deepEqual([project.has("denied"), project.has("other"), project.has("granted")], [false, false, true]);
      await assent("uninstall");
      await attempt([command("touch denied")]);
      assert.ok(project.has("denied"));
    });

    it("obeys a hook in a trusted project's settings", async () => {
      await assent("uninstall");
      await assent("install", "--project");
      execFileSync("git", ["init", "-q"], { cwd: project.root });
      if (host === "copilot")
        peer.home.write({ ".copilot/config.json": JSON.stringify({ trustedFolders: [project.root] }) });
      else {
        const trust = `[projects."${project.root}"]\ntrust_level = "trusted"\n`;
        peer.home.write({ ".codex/config.toml": peer.home.read(".codex/config.toml") + trust });
      }
      assert.match(await attempt([command("touch denied")]), /Assent.*run\(touch denied\)/);
    });

    it("skips settings with a byte order mark, which the installer therefore refuses", async () => {
      peer.home.write({ [settings]: `\uFEFF${peer.home.read(settings)}` });
      await attempt([command("touch denied")]);
      assert.ok(project.has("denied"));
      await assert.rejects(assent("install"), /byte order mark/);
    });

    it("writes the patch that a window showed and approved", async () => {
      if (host === "copilot") peer.env.COPILOT_MODEL = "gpt-5.4";
      window = await HookWindow.open(peer.home);
      let shown: readonly { path: string; after: string | undefined }[] = [];
      window.ask = ({ changes }) => {
        shown = changes?.files ?? shown;
        return Promise.resolve({ choice: "once" });
      };
      await attempt([patch]);
      assert.equal(shown.length, 5);
      for (const { path: file, after } of shown) {
        const name = path.basename(file);
        assert.equal(project.has(name) ? project.read(name) : undefined, after, name);
      }
    });

    for (const [fate, script] of [["crashes", "exit 1"], ["is killed", "kill -9 $$"], ["is missing"]]) {
      it(`runs nothing when the hook ${fate}`, async () => {
        if (script) peer.home.write({ [LAUNCHER]: `#!/bin/sh\n${script}\n` });
        else rmSync(peer.home.path(LAUNCHER));
        await attempt([command("sh granted.sh")]);
        assert.equal(project.has("granted"), false);
      });
    }

    it(`${host === "codex" ? "blocks" : "goes ahead"} when the hook hangs past its timeout`, async () => {
      peer.home.write({
        [LAUNCHER]: "#!/bin/sh\nexec sleep 20\n",
        [settings]: peer.home.read(settings).replace(/("timeout\w*": ?)86400/, (_, key) => `${key}1`),
      });
      await attempt([command("sh granted.sh")]);
      assert.equal(project.has("granted"), host === "copilot");
    });

    if (host === "codex") {
      it("is not gated until the hook is trusted", async () => {
        await attempt([command("touch denied")], unchecked.slice(0, -1));
        assert.ok(project.has("denied"));
      });

      it("keeps the project's rules for a command in another folder", async () => {
        project.write({ ".assent/config.yaml": "deny: [run(touch elsewhere)]\n" });
        peer.home.write({ "away/file": "" });
        const input = { cmd: "touch elsewhere", workdir: peer.home.path("away") };
        assert.match(await attempt([{ tool: "exec_command", input }]), /Assent.*run\(touch elsewhere\)/);
      });
      return;
    }

    it("runs a granted command with no prompt", async () => {
      await attempt([command("sh granted.sh")], ["-p"]);
      assert.ok(project.has("granted"));
    });

    it("neither views nor searches a denied file", async () => {
      const grep = { tool: "grep", input: { pattern: "a", output_mode: "content" } };
      const told = await attempt([{ tool: "view", input: { path: "private.txt" } }, grep]);
      assert.match(told, /Assent.*read\(private/);
      assert.doesNotMatch(told, /pearl/);
    });

    it("gates a subagent", async () => {
      const input = { description: "Help", prompt: "Do it.", agent_type: "general-purpose", name: "a", mode: "sync" };
      assert.match(await attempt([{ tool: "task", input }, command("touch denied")]), /Assent.*run\(touch denied\)/);
    });

    it("writes the reviewer's version of an edit", async () => {
      window = await HookWindow.open(peer.home);
      const told = attempt([{ tool: "edit", input: { path: project.path("crlf.txt"), old_str: "b", new_str: "c" } }]);
      (await window.next()).answer({ choice: "once" }, "a\r\nmine\r\n");
      assert.match(await told, /mine/);
      assert.equal(project.read("crlf.txt"), "a\r\nmine\r\n");
    });

    it("is not gated in a trusted project whose settings switch hooks off", async () => {
      project.write({ ".github/copilot/settings.json": '{ "disableAllHooks": true }' });
      execFileSync("git", ["init", "-q"], { cwd: project.root });
      peer.home.write({ ".copilot/config.json": JSON.stringify({ trustedFolders: [project.root] }) });
      await attempt([command("touch denied")]);
      assert.ok(project.has("denied"));
    });
  });
}
