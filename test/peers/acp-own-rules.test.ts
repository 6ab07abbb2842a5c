import assert from "node:assert/strict";
import { openWindow } from "../unit/agent/agent";
import { NO_MODEL } from "../unit/bridges/acp-scripted";
import { Project } from "../unit/project";
import { Peer } from "./peer";

const SET_BY_PRESET = '${OPENCODE_CONFIG_CONTENT:+"OPENCODE_CONFIG_CONTENT=$OPENCODE_CONFIG_CONTENT"}';
const rule = (prefix: string, decision: string) =>
  `[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "${prefix}"\ndecision = "${decision}"\npriority = 100\n`;

const AGENTS = {
  gemini: {
    flag: "--acp",
    tool: "run_shell_command",
    files: { ".gemini/policies/mine.toml": rule("mkdir", "deny") + rule("touch", "allow") },
  },
  opencode: {
    flag: "acp",
    tool: "bash",
    files: {
      ".config/opencode/opencode.jsonc": JSON.stringify({
        permission: { "*": "allow", bash: { "touch *": "allow", "mkdir *": "deny" } },
      }),
    },
  },
};

describe("a real agent's own rules, through ACP", () => {
  for (const name of ["gemini", "opencode"] as const)
    it(`${name} still denies, and asks about what it would allow`, async () => {
      const { flag, tool, files } = AGENTS[name];
      const [peer, project] = [await Peer.start(name), new Project()];
      peer.home.write(files);
      const variables = Object.entries(peer.env).map(([key, value]) => `${key}=${value}`);
      const args = ["-c", `exec env -i ${SET_BY_PRESET} "$@"`, "sh", ...variables, ...peer.command, flag];
      project.userSettings = { agents: { [name]: { command: "sh", args, env: { HOME: peer.home.root } } } };
      const calls = ["mkdir denied", "touch allowed"].map((command) => ({
        tool,
        input: { command, description: "Test" },
      }));
      peer.model.script(...calls.map((call) => ({ calls: [call] })), { text: "Done." });
      const { assent, asked } = openWindow(NO_MODEL, { project });
      const conversation = await assent.start("Go.");
      try {
        const { error } = await conversation.send({ text: "Go." }, name);
        assert.equal(error, undefined);
        assert.deepEqual(
          asked.map(({ calls }) => calls[0]!.args.command),
          ["touch allowed"],
        );
        assert.deepEqual([project.has("denied"), project.has("allowed")], [false, true]);
      } finally {
        conversation.close();
        await peer.close();
      }
    });
});
