import type { Locator } from "playwright-core";
import type { Editor } from "./editor";

/** The Runs view of an editor. The side bar must show Assent, as it does once a run has started. */
export class RunsView {
  constructor(private readonly editor: Editor) {}

  /** `name` is matched against the row's spoken name, such as "Fix it.: Plan · working, in front". */
  row(name: string | RegExp): Locator {
    return this.editor.page.locator(".sidebar").getByRole("tree", { name: "Runs" }).getByRole("treeitem", { name });
  }

  async switchTo(title: string): Promise<void> {
    await this.row(title)
      .locator(".label-name")
      .click({ position: { x: 4, y: 4 } });
    await this.row(title).and(this.row("in front")).waitFor();
  }

  /** Clicks one of a row's inline actions. */
  async act(title: string | RegExp, action: string): Promise<void> {
    await this.row(title).hover();
    await this.row(title).getByRole("button", { name: action }).click();
  }
}
