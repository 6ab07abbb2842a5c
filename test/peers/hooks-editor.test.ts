import assert from "node:assert/strict";
import { HOST_NAMES } from "../../src/bridges/hooks/hosts";
import { Folder } from "../support/folder";
import type { ScriptedCall } from "../support/model-wire";
import { useSession } from "../support/use-session";
import { headless, HOOK_HOSTS, HOSTS } from "./hook-hosts";
import { Peer } from "./peer";

for (const host of HOSTS) {
  describe(`${host}, connected from the editor`, () => {
    const session = useSession({ settings: { "assent.deny": ["run(touch denied)"] } });
    const { command, read, write, edit, unchecked } = HOOK_HOSTS[host];
    // Without a terminal, Gemini CLI has no command or edit tool in its default mode.
    const mode = host === "claude" ? "default" : unchecked;
    let peer: Peer;
    let workspace: Folder;
    const run = (...calls: ScriptedCall[]) => headless(peer, host, mode, workspace.root, ...calls);

    beforeEach(async () => {
      const { editor } = session();
      const home = new Folder(editor.profile.home);
      workspace = editor.workspace;
      home.write({ [`.${host}/settings.json`]: "{}" });
      peer = await Peer.start(host, home);
      await editor.palette("Assent: Connect an Agent");
      await editor.pick(`Connect ${HOST_NAMES[host]}`);
      await editor.answer("Connect");
      await editor.notification("Connected").waitFor();
    });
    afterEach(() => peer.close());

    it("does not run a command that the editor's settings deny", async () => {
      assert.match(await run(command("touch denied")), /run\(touch denied\)/);
      assert.equal(workspace.has("denied"), false);
    });

    it("writes a file only when its diff is approved", async () => {
      const { editor } = session();
      for (const [answer, isWritten] of [
        ["Reject", false],
        ["Approve once", true],
      ] as const) {
        const told = run(write(workspace.path(`${host}.txt`), "proposed\n"));
        await editor.proposal.getByText("proposed").waitFor();
        assert.equal(workspace.has(`${host}.txt`), false);
        await editor.answer(answer);
        assert.equal(/rejected/.test(await told), !isWritten);
        assert.equal(workspace.has(`${host}.txt`), isWritten);
        await editor.tab("proposed").waitFor({ state: "hidden" });
      }
      assert.equal(workspace.read(`${host}.txt`), "proposed\n");
    });

    for (const [tool, eol] of [
      ["edit", "\n"],
      ["edit", "\r\n"],
      ["write", "\n"],
    ]) {
      it(`writes the reviewer's version of its ${tool}, with ${JSON.stringify(eol)}`, async () => {
        const { editor } = session();
        const name = `${host}-${tool}-${eol.length}.ini`;
        const file = workspace.path(name);
        workspace.write({ [name]: `[retry]${eol}tries = 1${eol}` });
        const told = run(read(file), tool === "edit" ? edit(file, "1", "5") : write(file, "[retry]\ntries = 5\n"));
        await editor.proposal.getByText("5").click();
        await editor.replaceText("[retry]\ntries = 3 # $& costs\n");
        await editor.screenshot(`hook-${host}-${tool}`);
        await editor.answer("Approve once");
        assert.match(await told, /tries = 3/);
        assert.equal(workspace.read(name), `[retry]${eol}tries = 3 # $& costs${eol}`);
      });
    }

    it("tells the model why a call was rejected, follows the mode, and keeps the history", async () => {
      const { editor } = session();
      const [first, second] = [`${host}-first.txt`, `${host}-second.txt`];
      const rejected = run(write(workspace.path(first), "proposed\n"));
      await editor.tab(first).waitFor();
      await editor.palette("Assent: Reject with a Message…");
      await editor.input("Put it in docs.");
      assert.match(await rejected, /Put it in docs\./);
      const accepted = run(write(workspace.path(second), "proposed\n"));
      await editor.tab(second).waitFor();
      await editor.switchMode("Accept Edits");
      await accepted;
      assert.deepEqual([workspace.has(first), workspace.has(second)], [false, true]);
      await editor.palette("Assent: Focus on History View");
      await editor.page
        .locator(".sidebar .monaco-list-row", { hasText: RegExp(`write_file ${first}.*rejected.*${HOST_NAMES[host]}`) })
        .waitFor();
      await editor.screenshot(`hook-${host}-history`);
    });

    it("needs no prompt for a command after Approve always", async () => {
      workspace.write({ [`${host}.sh`]: `echo ran >> ${host}.log\n` });
      const told = run(command(`sh ${host}.sh`));
      await session().editor.notification(`sh ${host}.sh`).waitFor();
      await session().editor.screenshot(`hook-${host}-command`);
      await session().editor.answer("Approve always");
      await told;
      await run(command(`sh ${host}.sh`));
      assert.equal(workspace.read(`${host}.log`), "ran\nran\n");
    });
  });
}
