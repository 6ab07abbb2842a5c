import assert from "node:assert/strict";
import type { Card } from "../../../src/approvers/card";
import { typedReply, type ChannelContext } from "../../../src/approvers/channel";
import { readOpinion } from "../../../src/approvers/reviewer";
import { readReply } from "../../../src/approvers/webhook/wire";
import { profileOf } from "../../../src/bridges/acp/presets";
import { reduce } from "../../../src/bridges/acp/reduce";
import { actionOf } from "../../../src/bridges/hooks/answer";
import { parseCall } from "../../../src/bridges/hooks/wire";
import type { ToolCall } from "../../../src/policy/effects";
import { holdsSecret, maskSecrets } from "../../../src/policy/secret-text";
import { readable } from "../../../src/tools/web/html";
import { claudeEvent, geminiEvent } from "../bridges/hook-support";
import { Project } from "../project";
import { JSON_TOKENS, jsonIn } from "./file-targets";
import { assertClear, orRefused, spaced, type Target } from "./inputs";

const project = new Project();
const checker = project.checker();
const PROFILES = ["claude", "codex", "gemini", "opencode"].map((name) => profileOf(name, [], project.root, ""));
const TOKEN = `ghp_${"a1".repeat(12)}`;

/** No call at all would leave nothing to refuse. */
function judge(calls: readonly ToolCall[]) {
  assert.notEqual(calls.length, 0);
  for (const { decision, reasons } of calls.map((call) => checker.check(call)))
    if (decision === "deny") assertClear(reasons[0]!.because);
}

function hook(host: "claude" | "gemini", events: object[]): Target {
  return {
    samples: events.map((event) => JSON.stringify(event)),
    tokens: [...JSON_TOKENS, ...spaced("* ../ ~ __ mcp__ ( http://")],
    size: 100_000,
    run(text) {
      const action = orRefused(() => actionOf(parseCall(host, text, {}), project.home.root));
      if (action) judge(action.calls);
    },
  };
}

export const MESSAGE_TARGETS: Record<string, Target> = {
  "Claude Code's hook input": hook("claude", [
    claudeEvent("/project", "Bash", { command: "ls", run_in_background: true }),
    claudeEvent("/project", "Grep", { pattern: "a", path: "lib", glob: "*.{js,ts}", type: "js" }),
    claudeEvent("/project", "Glob", { pattern: "lib/**/*.js" }),
    claudeEvent("/project", "mcp__a__b", { c: 1 }),
  ]),
  "Gemini CLI's hook input": hook("gemini", [
    geminiEvent("/project", "run_shell_command", { command: "ls", dir_path: "lib" }),
    geminiEvent("/project", "read_many_files", { include: ["lib/*.js"] }),
    geminiEvent("/project", "web_fetch", { prompt: "see https://example.com/a." }),
    geminiEvent("/project", "a", {}, { mcp_context: { server_name: "b", tool_name: "c" } }),
  ]),
  // The protocol's library checks all of a report but its input.
  "ACP tool input": {
    samples: [
      '{"command":["bash","-lc","ls"],"args":["a"],"cwd":"lib","workdir":"lib"}',
      '{"command":"ls lib","description":"a"}',
      '{"path":"lib","pattern":"a","url":"https://example.com","src":"a","dst":"b"}',
    ],
    tokens: JSON_TOKENS,
    size: 30_000,
    run(text) {
      for (const kind of ["execute", "read", "edit", "move", "search", "fetch", "other"] as const) {
        const report = { toolCallId: "1", kind, title: text, rawInput: jsonIn(text) };
        for (const profile of kind === "execute" ? PROFILES : PROFILES.slice(0, 1))
          judge(reduce(report, profile, project.root).calls);
      }
    },
  },
  "chat answers": {
    samples: ["yes", "approve always", "no: use b"],
    tokens: spaced("yes no always not : , . - ?"),
    size: 40_000,
    run(text) {
      const choice = typedReply(text, { always: "a" } as Card)?.choice;
      if (choice === "once" || choice === "always") assert.match(text.trim(), /^(approve )?[a-z]+$/i);
    },
  },
  "reviewer answers": {
    samples: ["**APPROVE**", "DENY: it deletes work", "ESCALATE: unsure"],
    tokens: spaced("APPROVE DENY ESCALATE not * _ ` ' . : ?"),
    size: 100_000,
    run(text) {
      if (readOpinion(text).verdict === "approve") assert.match(text.replace(/[^\p{L}\d?]/gu, ""), /^approve$/i);
    },
  },
  "webhook replies": {
    samples: [
      '{"request_id":"1","approved":true,"approver":"ann","scope":"always","modified_args":{}}',
      '{"status":"denied","approver":"ann","reason":"a"}',
    ],
    tokens: [...JSON_TOKENS, '"approved":false,', '"status":"yes",'],
    size: 500_000,
    run(text) {
      const { answer } = readReply(text, "1", { approvers: ["ann"] } as unknown as ChannelContext);
      if (!answer || answer.choice === "reject") return;
      const { approved, status, approver, request_id } = JSON.parse(text.trim());
      assert.deepEqual(
        [approved ?? /^(approved?|yes)$/i.test(status), approver, request_id ?? "1"],
        [true, "ann", "1"],
      );
    },
  },
  "web pages": {
    samples: [
      '<title>a</title><base href="/b/"><main><a href="c#d">e</a><ul><li>f<table><tr><td>g</table></ul></main>',
    ],
    tokens: [" href=", ...spaced('< > </ " <a> <li> <ol> <td> <pre> <blockquote> <!-- &# // [')],
    size: 100_000,
    run(html) {
      const page = orRefused(() => readable(html, new URL("https://example.com/")));
      for (const link of page?.links ?? []) assert.ok(URL.canParse(link), link);
    },
  },
  "secret masking": {
    samples: ["curl -u a:b -H 'Authorization: Bearer abcdefgh' https://a:b@c", 'API_KEY="abcd" mysql -pabc'],
    tokens: ["Bearer ", "mysql ", " -u", "-----BEGIN PRIVATE KEY-----", "cookie:"].concat(
      spaced("sk- eyJ eyJaaaaaaaa. - . = : :// @ ' \" token password= A_KEY= $ *"),
    ),
    size: 500_000,
    run(text) {
      assert.ok(holdsSecret(`${text} ${TOKEN}`));
      const masked = maskSecrets(`${text} ${TOKEN} known-value`, { MY_TOKEN: "known-value" });
      assert.ok(!masked.includes(TOKEN.slice(4)) && !masked.includes("known-value"));
    },
  },
};
