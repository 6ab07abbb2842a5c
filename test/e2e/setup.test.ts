import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { ConversationView } from "../support/conversation";
import { eventually } from "../support/eventually";
import { useSession } from "../support/use-session";

const KEY = "key-for-the-scripted-model";
const servers = {
  demo: { command: process.execPath, args: [require.resolve("@modelcontextprotocol/server-everything/dist/index.js")] },
};

describe("a new user's editor", () => {
  const session = useSession({
    settings: { "assent.model": "", "assent.baseUrl": "", "assent.mcpServers": servers },
  });

  it("leads from the empty conversation to the walkthrough, whose buttons work", async () => {
    const { editor } = session();
    await (await ConversationView.open(editor)).button("Get started").click();
    const walkthrough = editor.page.locator(".gettingStartedDetailsContent");
    await walkthrough.getByText("Choose how often it asks").click();
    await walkthrough.getByRole("button", { name: "Switch Mode" }).click();
    await editor.pick("Plan");
    await editor.modeItem.filter({ hasText: "Plan" }).waitFor();
    await walkthrough.locator(".getting-started-step", { hasText: "how often" }).locator(".complete").waitFor();
  });

  it("keeps the typed task when the model picker is closed", async () => {
    const { editor } = session();
    const escape = async () => {
      await editor.quickItem(/compatible/i).waitFor();
      await editor.page.keyboard.press("Escape");
    };
    await editor.runAgent("A long task.");
    await escape();
    await editor.notification("has kept what you typed").waitFor();
    await editor.palette("Assent: Run Agent");
    const box = editor.page.locator(".quick-input-box input");
    await eventually(async () => assert.equal(await box.inputValue(), "A long task."));
    await editor.page.keyboard.press("Escape");

    const view = await ConversationView.open(editor);
    await view.send("Another task.");
    await escape();
    await eventually(async () => assert.equal(await view.input.inputValue(), "Another task."));
    await view.input.fill("");
  });

  it("asks for a model once, keeps its key out of the settings, and asks before an MCP call", async () => {
    const { editor, model } = session();
    const view = new ConversationView(editor);
    await session().play("Say hello.");
    await editor.pick(/compatible/i);
    await editor.input("scripted", "The model's name");
    await editor.input(model.url, "base URL");
    await editor.input(KEY, "secret storage");
    await session().results();
    const settings = readFileSync(editor.profile.settingsFile, "utf8");
    assert.match(settings, /"assent.model": "openai-compatible\/scripted"/);
    assert.ok(!settings.includes(KEY));

    await session().start({ tool: "demo_echo", input: { message: "over MCP" } });
    await editor.notification(/demo_echo.*over MCP/).waitFor();
    await view.card("demo_echo").waitFor();
    await editor.answer("Approve once");
    assert.match((await session().results())[0]!, /Echo: over MCP/);
    await view.call(/demo_echo.*you approved/).waitFor();
    assert.equal(model.requests[0]!.headers.authorization, `Bearer ${KEY}`);
  });
});
