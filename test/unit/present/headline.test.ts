import assert from "node:assert/strict";
import { cardOf, wholeText } from "../../../src/approvers/card";
import { terminalRequest } from "../../../src/approvers/terminal-request";
import { requestOf } from "../../../src/approvers/webhook/wire";
import type { ApprovalRequest } from "../../../src/gate/approver";
import { withUncovered } from "../../../src/gate/beyond-undo";
import { phraseText } from "../../../src/present/actions";
import { consequencesOf, consequencesText } from "../../../src/present/consequences";
import { alwaysText } from "../../../src/present/grants";
import { lineCounts, withCounts } from "../../../src/present/line-counts";
import { describeRequest } from "../../../src/present/request";
import { command, edit, remove, write } from "../../support/calls";
import { REJECT, scripted } from "../gate/scripted-gate";

async function asking({ tool, input }: { tool: string; input: object }, settings = {}) {
  const { call, asked, project } = scripted({ replies: [REJECT], settings });
  project.write({ "cart.js": "a\nb\nc\n", "src/one.js": "x\n", "logo.png": "\0\x01\x02", ".env": "A=1\n" });
  await call(tool, input);
  const [request, root] = [asked[0], project.root];
  return { request, root, ...describeRequest(request, root) };
}

describe("a request's headline", () => {
  for (const [call, expected] of [
    [edit("cart.js", "b", "B"), "Edit cart.js +1 −1"],
    [edit("src/one.js", "x", "y"), "Edit src/one.js +1 −1"],
    [write("new.js", "a\nb"), "Create new.js +2"],
    [write("cart.js", "z\n"), "Overwrite cart.js +1 −3"],
    [remove("cart.js"), "Delete cart.js −3"],
    [remove("logo.png"), "Delete logo.png"],
    [{ tool: "move_file", input: { src: "cart.js", dst: "b.js" } }, "Move cart.js to b.js"],
    [command("npm test"), "Run a command"],
    [
      { tool: "execute_command", input: { command: "npm test", cwd: "src", background: true } },
      "Run a command in src, in the background",
    ],
    [{ tool: "web_fetch", input: { url: "https://example.com/a" } }, "Fetch a page"],
  ] as const) {
    it(`is “${expected}”, and no reason repeats it`, async () => {
      const { headline, briefReasons } = await asking(call);
      assert.deepEqual([withCounts(headline.title, headline.counts), briefReasons], [expected, []]);
    });
  }

  it("leaves the reasons that say more", async () => {
    assert.deepEqual((await asking(write(".env", "A=2\n"))).briefReasons.map(phraseText), [
      "edits .env (a secret file)",
    ]);
    assert.deepEqual((await asking(command("rm cart.js"))).briefReasons.map(phraseText), ["deletes cart.js"]);
    const { briefReasons, unmarkedReasons } = await asking(command("npm test; git push --force"));
    assert.deepEqual(briefReasons.map(phraseText), ["runs npm test", "runs git push --force"]);
    assert.deepEqual(unmarkedReasons.map(phraseText), ["runs git push --force"]);
  });

  for (const [line, expected] of [
    ["ls src && npm test | tail -3", "ls src && «npm test» | tail -3"],
    ["mkdir out; ls; rm cart.js", "«mkdir out»; ls; «rm cart.js»"],
    ["echo a; (ls) > out.txt", "echo a; «(ls) > out.txt»"],
    ["ls; [ $(cat cart.js) ]", "«ls; [ $(cat cart.js) ]»"],
  ]) {
    it(`marks ${expected}`, async () => {
      const { code } = (await asking(command(line))).headline;
      assert.equal(code.map(({ text, isMarked }) => (isMarked ? `«${text}»` : text)).join(""), expected);
    });
  }

  it("gives no count where that would take long", () => {
    const lines = (stem: string) => Array.from({ length: 2000 }, (_, at) => stem + at).join("\n");
    assert.equal(lineCounts([{ path: "a", before: lines("a"), after: lines("b"), editable: true }]), undefined);
  });
});

describe("what follows from a request", () => {
  const UNKNOWN = "Undo may not cover all of it. May use the network.";
  const said = (request: ApprovalRequest) => consequencesText(consequencesOf(request));

  for (const [call, expected] of [
    [edit("cart.js", "b", "B"), "Can be undone. Stays on this machine."],
    [command("mkdir out"), "Can be undone. Stays on this machine."],
    [command("rm -rf src"), "Can be undone. Stays on this machine."],
    [command("cp cart.js b.js"), "Can be undone. Uses no network."],
    [command("touch cart.js"), "Undo may not cover all of it. Stays on this machine."],
    [command("chmod 700 src"), "Undo may not cover all of it. Stays on this machine."],
    [command("cat .env"), "Changes no file. What it reads may go to the model."],
    [command("npm test"), UNKNOWN],
    [command("mkdir out && ./gen"), UNKNOWN],
    [command("git commit -m x"), UNKNOWN],
    [{ tool: "execute_code", input: { language: "javascript", code: "1" } }, UNKNOWN],
    [command("git push"), "Undo may not cover all of it. Uses the network."],
    [command("curl -d @cart.js https://example.com"), "What it sends cannot be taken back. Sends data to example.com."],
    [command("curl -L https://example.com"), "Changes no file. Contacts example.com, and maybe other hosts."],
  ] as const) {
    it(`is true of ${JSON.stringify(call.input)}`, async () => {
      assert.equal(said((await asking(call)).request), expected);
    });
  }

  it("promises no undo of a command that removes the journal", async () => {
    for (const line of ["rm -r ~", "rm -r ~/.assent/workspaces/*"])
      assert.match(said((await asking(command(line))).request), /^Assent cannot undo it/, line);
    assert.match(said((await asking(command("rm -r ~/notes"))).request), /^Can be undone/);
  });

  it("is never reached by a command whose files change each time that undo looks at them", async () => {
    const { call, asked } = scripted();
    const outcome = await call("execute_command", { command: "rm -rf ~/.assent" });
    assert.match(JSON.stringify(outcome), /"failed".*keep changing/);
    assert.deepEqual(asked, []);
  });

  it("promises no undo without a journal or a copy, or of another vendor's agent", async () => {
    const { request } = await asking(command("rm cart.js"));
    const verdict = withUncovered(request.verdict, [{ path: "cart.js", why: "large", isNamed: true }], "ask");
    assert.match(said({ ...request, verdict }), /^Undo will not cover all of it/);
    assert.match(said({ ...request, hasUndo: false }), /^Assent cannot undo it/);
    assert.match(said({ ...request, isOutside: true }), /^Undo may not cover/);
  });
});

describe("a request on each surface", () => {
  const cardFor = ({ request, root }: Awaited<ReturnType<typeof asking>>) =>
    cardOf(request, { run: "run", root, mask: (text) => text });

  it("says what Approve always allows, without a rule's syntax", async () => {
    assert.equal(
      alwaysText((await asking(edit("src/one.js", "x", "y"))).request.always!),
      "Approve always allows editing anything in src/, and saves that in .vscode/settings.json.",
    );
  });

  it("leads with the change, and keeps the tool and its risk for the details and the webhook", async () => {
    const asked = await asking(edit("cart.js", "b", "B"));
    const { heading, reasons } = terminalRequest(asked.request, asked.root, 80);
    const texts = [heading, ...reasons(false)].map((line) => line.map((span) => [span].flat().at(-1)).join(""));
    assert.deepEqual(texts, ["Edit cart.js +1 −1", "Can be undone. Stays on this machine."]);
    const card = cardFor(asked);
    assert.match(wholeText(card), /^Edit cart\.js \+1 −1, [^]*Can be undone[^]*allows editing[^]*edit_file, high risk/);
    assert.match(JSON.stringify(requestOf(card)), /"tool_name":"edit_file".*"risk_level":"high"/);
  });

  it("names no file in a title where a policy hides the call", async () => {
    const policies = [{ name: "P", required_tools: ["edit_file"], show_code_preview: false }];
    assert.equal(cardFor(await asking(edit("cart.js", "b", "B"), { policies })).title, "Use edit_file");
  });
});
