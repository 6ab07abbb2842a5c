import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import path from "node:path";
import { stagedBuild } from "../support/builds";
import { eventually } from "../support/eventually";
import { Folder } from "../support/folder";
import { WebhookServer } from "../unit/approvers/webhook-server";
import { Running } from "../unit/cli/cli";
import { headless, HOOK_HOSTS, HOSTS } from "./hook-hosts";
import { Peer } from "./peer";

const STORE = `it's "$HOME" store`;
const PTY = "import pty, sys; pty.spawn(['sh', '-c', 'stty cols 200 rows 50; exec \"$@\"', 'sh', *sys.argv[1:]])";
const RULES = "deny: [run(touch denied), read(private.txt)]\nallow: [run(sh granted.sh)]\nsandbox: off\n";

for (const host of HOSTS) {
  describe(`${host} with the installed hook and no window`, () => {
    const { command, read, write, unchecked, modeFlag } = HOOK_HOSTS[host];
    const settings = `.${host}/settings.json`;
    let peer: Peer;
    let project: Folder;
    let terminal: Running | undefined;

    const assent = async (...args: string[]) => {
      const env = { ...peer.env, ASSENT_HOME: peer.home.path(STORE) };
      execFileSync(process.execPath, [path.join(await stagedBuild(), "dist/cli.js"), ...args], {
        env,
        cwd: project.root,
      });
    };
    const attempt = (mode: string, line: string) => headless(peer, host, mode, project.root, command(line));
    const inTerminal = (...args: string[]) => {
      const env = { ...peer.env, TERM: "xterm-256color" };
      return (terminal = new Running(
        spawn("python3", ["-c", PTY, ...peer.command, ...args], { cwd: project.root, env }),
      ));
    };

    beforeEach(async () => {
      peer = await Peer.start(host);
      project = new Folder(peer.home.path("project"));
      project.write({ "granted.sh": "touch granted\n", "other.sh": "touch other\n", "private.txt": "a pearl\n" });
      peer.home.write({ [`${STORE}/config.yaml`]: RULES });
      await assent("hook", "install", host, "--yes");
    });
    afterEach(async () => {
      terminal?.child.kill();
      await terminal?.code;
      await peer.close();
    });

    it("does not run a denied command, until the hook is uninstalled", async () => {
      assert.match(await attempt(unchecked, "touch denied"), /Assent.*run\(touch denied\)/);
      assert.equal(project.has("denied"), false);
      await assent("hook", "uninstall", host, "--yes");
      await attempt(unchecked, "touch denied");
      assert.equal(project.has("denied"), true);
    });

    it("obeys a hook in the project's settings", async () => {
      await assent("hook", "uninstall", host, "--yes");
      await assent("hook", "install", host, "--yes", "--project");
      assert.match(await attempt(unchecked, "touch denied"), /Assent.*run\(touch denied\)/);
      assert.equal(project.has("denied"), false);
    });

    it("is not gated in a project whose settings switch hooks off", async () => {
      const off = host === "claude" ? { disableAllHooks: true } : { hooksConfig: { enabled: false } };
      project.write({ [settings]: JSON.stringify(off) });
      await attempt(unchecked, "touch denied");
      assert.equal(project.has("denied"), true);
    });

    it("does not read a denied file", async () => {
      const told = await headless(peer, host, unchecked, project.root, read(project.path("private.txt")));
      assert.match(told, /Assent.*read\(private/);
      assert.doesNotMatch(told, /pearl/);
    });

    for (const mode of host === "claude" ? ["default", "dontAsk"] : [unchecked]) {
      it(`runs a granted command with no prompt in ${mode}`, async () => {
        await attempt(mode, "sh granted.sh");
        assert.ok(project.has("granted"));
      });
    }

    for (const mode of host === "claude"
      ? ["default", "acceptEdits", "dontAsk", "auto", unchecked]
      : ["auto_edit", unchecked]) {
      it(`does nothing that needs approval when headless in ${mode}`, async () => {
        const told = await headless(peer, host, mode, project.root, write(project.path("new.txt"), "new\n"));
        assert.match(told, /needs approval/);
        assert.equal(project.has("new.txt"), false);
      });
    }

    it("asks the configured webhook, and passes on its answer", async () => {
      const server = await WebhookServer.start();
      const variables = Object.entries(server.variables).map(([name, value]) => `${name}=${value}\n`);
      peer.home.write({
        [`${STORE}/config.yaml`]: `${RULES}approval: { backend: webhook }\n`,
        [`${STORE}/.env`]: variables.join(""),
      });
      try {
        server.first = { body: { approved: false, reason: "Not on a Friday." } };
        assert.match(await attempt(unchecked, "sh other.sh"), /Not on a Friday\./);
        assert.equal(project.has("other"), false);
        server.first = { body: { approved: true } };
        await attempt(host === "claude" ? "default" : unchecked, "sh other.sh");
        assert.ok(project.has("other"));
        const subjects = server.received.map(({ body }) => body).join();
        assert.match(subjects, /sh other\.sh/);
        assert.doesNotMatch(subjects, /\(in \//);
        assert.deepEqual(server.violations, []);
      } finally {
        await server.close();
      }
    });

    it("does not wait for a prompt when it is headless in a terminal", async () => {
      peer.model.script({ calls: [command("sh other.sh")] }, { text: "Done." });
      await inTerminal(modeFlag, unchecked, "-p", "Do the task.").sees("Done.");
      assert.equal(project.has("other"), false);
    });

    it(`asks in its own prompt, even in ${unchecked}`, async () => {
      const trusted = { [project.root]: { hasTrustDialogAccepted: true } };
      const known = { hasCompletedOnboarding: true, bypassPermissionsModeAccepted: true, projects: trusted };
      const customApiKeyResponses = { approved: [peer.env.ANTHROPIC_API_KEY] };
      if (host === "claude") peer.home.write({ ".claude.json": JSON.stringify({ ...known, customApiKeyResponses }) });
      peer.model.script({ calls: [command("sh other.sh")] }, { text: "Done." });
      const screen = inTerminal(modeFlag, unchecked, ...(host === "gemini" ? ["-i"] : []), "Do the task.");
      await eventually(() => assert.match(screen.screen, /1\.\s*(Yes|Allow once)/));
      assert.equal(project.has("other"), false);
      await eventually(() => {
        screen.type("\r");
        assert.ok(project.has("other"));
      });
    });

    for (const [fate, script] of [["crashes", "exit 1"], ["is killed", "kill -9 $$"], ["is missing"]]) {
      it(`runs nothing when the hook ${fate}`, async () => {
        if (script) peer.home.write({ [`${STORE}/bin/assent`]: `#!/bin/sh\n${script}\n` });
        else rmSync(peer.home.path(`${STORE}/bin/assent`));
        assert.match(await attempt(unchecked, "sh granted.sh"), /did not answer|onFailure/);
        assert.equal(project.has("granted"), false);
      });
    }

    it(`${host === "claude" ? "blocks" : "goes ahead"} when the hook hangs past its timeout`, async () => {
      peer.home.write({
        [`${STORE}/bin/assent`]: "#!/bin/sh\nexec sleep 60\n",
        [settings]: peer.home.read(settings).replace(/("timeout": ?)86400/, (_, key) => `${key}1`),
      });
      await attempt(unchecked, "sh granted.sh");
      assert.equal(project.has("granted"), host === "gemini");
    });

    if (host === "claude") {
      it("runs commands in bash where the login shell is zsh", async () => {
        peer.home.write({ zsh: '#!/bin/sh\nLOGIN_SHELL=zsh exec bash "$@"\n' });
        chmodSync(peer.home.path("zsh"), 0o755);
        peer.env.SHELL = peer.home.path("zsh");
        project.write({ "granted.sh": 'printf %s "${LOGIN_SHELL:-bash}" > granted\n' });
        await attempt("default", "sh granted.sh");
        assert.equal(project.read("granted"), "bash");
        await assent("hook", "uninstall", host, "--yes");
        await attempt(unchecked, "sh granted.sh");
        assert.equal(project.read("granted"), "zsh");
      });
    }
  });
}
