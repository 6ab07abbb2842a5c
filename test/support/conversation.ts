import type { FrameLocator, Locator } from "playwright-core";
import type { Editor } from "./editor";

/** The conversation view of an editor. */
export class ConversationView {
  readonly frame: FrameLocator;

  constructor(private readonly editor: Editor) {
    this.frame = editor.page.frameLocator("iframe.webview[src*='purpose=webviewView']").frameLocator("#active-frame");
  }

  static async open(editor: Editor): Promise<ConversationView> {
    const view = new ConversationView(editor);
    await editor.palette("Assent: Focus on Conversation View");
    await view.input.waitFor();
    return view;
  }

  get input(): Locator {
    return this.frame.getByRole("textbox", { name: "Message to the agent" });
  }

  get log(): Locator {
    return this.frame.getByRole("log");
  }

  get announcement(): Locator {
    return this.frame.getByRole("status");
  }

  async send(text: string): Promise<void> {
    await this.input.fill(text);
    await this.input.press("Enter");
  }

  async newRun(): Promise<void> {
    await this.editor.page.locator(".sidebar .pane-header", { hasText: "Conversation" }).hover();
    await this.editor.page.locator(".sidebar").getByRole("button", { name: "New Run" }).click();
    await this.frame.getByRole("heading", { name: "What should the agent do?" }).waitFor();
  }

  button(name: string | RegExp): Locator {
    return this.frame.getByRole("button", { name, exact: true });
  }

  reply(text: string | RegExp = ""): Locator {
    return this.frame.getByRole("article", { name: "Assent" }).filter({ hasText: text });
  }

  call(text: string | RegExp = ""): Locator {
    return this.frame.locator(".call", { hasText: text });
  }

  card(text: string | RegExp = ""): Locator {
    return this.frame.locator(".request", { hasText: text });
  }
}
