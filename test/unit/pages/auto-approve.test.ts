import assert from "node:assert/strict";
import { configured, shell, use, type Places } from "../config/configured";
import { gated } from "./gated";

const LOOKUPS = "jira_search jira_issue sharepoint_list sharepoint_search sharepoint_read perplexity_search".split(" ");
const READERS = ["read_file", "list_files", "grep", "glob"];
const BASELINE = [...READERS, ...LOOKUPS, "web_fetch", "mermaid_render"];
const WRITERS = "edit_file write_file bash jira_create_issue jira_comment graph_send_email sharepoint_write".split(" ");
const callOf = (tool: string) => use(tool === "bash" ? "execute_command" : tool);

describe("tools that are approved beforehand", () => {
  const allowedWith = (places: Places) => {
    const { decide } = configured(places);
    return [...BASELINE, ...WRITERS].filter((tool) => decide(callOf(tool)) === "allow");
  };
  const ROWS: [string, Places, string[]][] = [
    ["only workspace reads by default", {}, READERS],
    [
      "the list in ~/.assent/.env",
      { dotEnv: `# Skip these\nAUTO_APPROVE_TOOLS=${LOOKUPS}\n\nAUTO_APPROVE_ALL=false\n` },
      [...READERS, ...LOOKUPS],
    ],
    ["a list that spans lines", { dotEnv: `AUTO_APPROVE_TOOLS="${BASELINE.join(",\n")}"` }, BASELINE],
    ["the list in the environment", { environment: { AUTO_APPROVE_TOOLS: BASELINE.join(", ") } }, BASELINE],
    ["the approve list in YAML", { user: `approve: [${BASELINE}]` }, BASELINE],
    ["tools that write, once listed", { dotEnv: `AUTO_APPROVE_TOOLS=${WRITERS}` }, [...READERS, ...WRITERS]],
    ["everything with AUTO_APPROVE_ALL", { dotEnv: "AUTO_APPROVE_ALL=true" }, [...BASELINE, ...WRITERS]],
    [
      "the environment's list in place of the file's",
      { dotEnv: "AUTO_APPROVE_TOOLS=bash", environment: { AUTO_APPROVE_TOOLS: "jira_search" } },
      [...READERS, "jira_search"],
    ],
    [
      "no more where the environment takes the file's AUTO_APPROVE_ALL back",
      { dotEnv: "AUTO_APPROVE_ALL=true", environment: { AUTO_APPROVE_ALL: "false" } },
      READERS,
    ],
    ...[".env", ".assent/.env"].map((file): [string, Places, string[]] => [
      `nothing from a project's ${file}`,
      { files: { [file]: "AUTO_APPROVE_ALL=true\nAUTO_APPROVE_TOOLS=bash\n" } },
      READERS,
    ]),
    ...(["editor", "cli", "daemon"] as const).map((surface): [string, Places, string[]] => [
      `the daemon's list ${surface === "daemon" ? "on" : "nowhere but on"} that surface (${surface})`,
      { surface, user: "surfaces:\n  daemon:\n    approve: [bash]\napprove: [jira_search]" },
      [...READERS, "jira_search", ...(surface === "daemon" ? ["bash"] : [])],
    ]),
  ];
  for (const [name, places, allowed] of ROWS)
    it(`allows ${name}`, () => assert.deepEqual(allowedWith(places), allowed));

  it("still asks for secrets and protected paths, and obeys deny rules", () => {
    const { decide } = configured({ dotEnv: "AUTO_APPROVE_TOOLS=*", user: "deny: [run(npm publish *)]" });
    const calls = [shell("cat .env"), use("write_file", { path: ".git/config" }), shell("npm publish")];
    assert.deepEqual(calls.map(decide), ["ask", "ask", "deny"]);
  });
});

describe("the three answers", () => {
  for (const [choice, requestCount, runCount, later] of [
    ["once", 2, 2, "ask"],
    ["always", 1, 2, "allow"],
    ["reject", 2, 0, "ask"],
  ] as const)
    it(`${choice}: two calls make ${requestCount} requests and ${runCount} runs; the next session gives ${later}`, async () => {
      const { call, requests, ran, open } = gated({}, { answer: { choice } });
      for (const title of ["one", "two"]) await call(use("jira_create_issue", { title }));
      assert.deepEqual(
        [requests.length, ran.length, requests[0]!.call.args],
        [requestCount, runCount, { title: "one" }],
      );
      assert.deepEqual(
        open().entries.map(({ value }) => value),
        later === "allow" ? ["jira_create_issue"] : [],
      );
    });

  it("shows an edit as both texts, and offers its folder rather than the whole tool", async () => {
    const { call, requests } = gated({}, { answer: { choice: "reject" } });
    await call(use("edit_file", { path: "lib/main.js", old_string: "main", new_string: "other" }));
    const { changes, verdict } = requests[0]!;
    const { before, after } = changes!.files[0]!;
    assert.deepEqual([before, after, verdict.always], ["main\n", "other\n", ["edit(lib/**)"]]);
  });
});

describe("with nobody to ask", () => {
  it("runs what is listed, and ends the run at anything else with the rule that it needs", async () => {
    const { call, ran } = gated({ surface: "daemon", dotEnv: "AUTO_APPROVE_TOOLS=jira_search" }, { isAbsent: true });
    await call(use("jira_search"));
    const { endsRun, needs, text } = await call(use("jira_comment"));
    assert.deepEqual([ran, endsRun, needs], [["jira_search"], true, ["jira_comment"]]);
    assert.match(text, /nobody is there to give it.*Allow it with jira_comment/);
  });

  it("refuses and goes on in dont_ask", async () => {
    const { status, endsRun } = await gated({ user: "mode: dont_ask" }, { isAbsent: true }).call(use("jira_comment"));
    assert.deepEqual([status, endsRun], ["denied", undefined]);
  });

  it("reads in a dry run, and only says what the rest would need", async () => {
    const { call, ran, requests, project } = gated({ user: "approve: [jira_comment]" }, { dryRun: true });
    assert.match((await call(use("read_file"))).text, /one/);
    assert.match((await call(use("jira_comment"))).why!, /^would run/);
    assert.deepEqual((await call(use("write_file"))).needs, ["edit(lib/**)"]);
    assert.deepEqual([ran, requests, project.has("lib/new.js")], [[], [], false]);
  });
});
