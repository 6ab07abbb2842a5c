import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { Folder } from "../support/folder";
import { useSession } from "../support/use-session";

const FILE = ".claude/settings.json";
const MINE = '{\n  "model": "opus"\n}\n';

describe("connecting an agent", () => {
  const session = useSession();

  it("shows the change to its settings first, leaves a hook that reaches this window, and takes it out again", async () => {
    const { editor } = session();
    const home = new Folder(editor.profile.home);
    const choose = async (choice: string) => {
      await editor.palette("Assent: Connect an Agent");
      await editor.pick(choice);
      await editor.tab("settings.json (Claude Code)").waitFor();
    };
    home.write({ [FILE]: MINE });
    await choose("Connect Claude Code");
    await editor.proposal.getByText("onFailure").waitFor();
    await editor.screenshot("connect");
    await editor.palette("Notifications: Show Notifications");
    await editor.page.locator(".notifications-center").getByRole("button", { name: "Hide Notifications" }).click();
    await editor.notification("with this change").waitFor({ state: "hidden" });
    await editor.statusItem("answer the preview").click();
    await editor.answer("Cancel");
    await editor.tab("Claude Code").waitFor({ state: "hidden" });
    assert.equal(home.read(FILE), MINE);

    await choose("Connect Claude Code");
    await editor.answer("Connect");
    await editor.notification("Connected Claude Code").waitFor();
    const { command } = JSON.parse(home.read(FILE)).hooks.PreToolUse[0].hooks[0];
    const cwd = editor.workspace.root;
    const hook = spawn("/bin/sh", ["-c", command], { cwd, env: { HOME: home.root, PATH: "/nowhere" } });
    const reply = text(hook.stdout);
    const call = { tool_name: "Bash", tool_input: { command: "npm publish" }, permission_mode: "default" };
    hook.stdin.end(JSON.stringify({ hook_event_name: "PreToolUse", session_id: "s", tool_use_id: "t", cwd, ...call }));
    assert.doesNotMatch(await editor.notification("npm publish").innerText(), /\(in /);
    await editor.answer("Reject", "npm publish");
    assert.equal(JSON.parse(await reply).hookSpecificOutput.permissionDecision, "deny");

    await choose("Disconnect Claude Code");
    await editor.answer("Disconnect");
    await editor.notification("Disconnected Claude Code").waitFor();
    assert.equal(home.read(FILE), MINE);
  });
});
