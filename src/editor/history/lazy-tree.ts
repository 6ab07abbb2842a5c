import * as vscode from "vscode";
import { messageOf } from "../../base/errors";
import { plain } from "../plain";

const POLL_MS = 1000;

export interface Row extends vscode.TreeItem {
  readonly children?: Row[];
}

export interface TreeContent {
  /** Cheap, and differs whenever the rows would. */
  stamp(): string;
  rows(): { rows: Row[]; message?: string; description?: string };
}

/** A view whose code loads when it is first shown or used, and that does nothing while it is hidden. */
export class LazyTree<Content extends TreeContent> implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly view: vscode.TreeView<Row>;
  private loading: Promise<Content> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private shown: string | undefined;

  constructor(
    id: string,
    private readonly load: () => Promise<Content>,
  ) {
    this.view = vscode.window.createTreeView<Row>(id, {
      treeDataProvider: {
        onDidChangeTreeData: this.changed.event,
        getTreeItem: (row) => row,
        getChildren: (row) => (row ? row.children : this.top()),
      },
    });
    this.view.onDidChangeVisibility(({ visible }) => {
      this.poll(visible);
      if (visible && this.shown !== undefined) void this.update();
    });
    this.poll(this.view.visible);
  }

  /** A command handler, after which the view is brought up to date. */
  command(action: (content: Content, argument: unknown) => unknown): (argument?: unknown) => Promise<void> {
    return async (argument) => {
      await action(await this.content, argument);
      if (this.view.visible) await this.update();
    };
  }

  dispose(): void {
    this.poll(false);
    this.view.dispose();
    this.changed.dispose();
  }

  private get content(): Promise<Content> {
    return (this.loading ??= this.load());
  }

  // Other processes write too, to files that may not exist yet.
  private poll(isOn: boolean): void {
    clearInterval(this.timer);
    this.timer = isOn ? setInterval(() => void this.update(), POLL_MS) : undefined;
  }

  private async stamp(): Promise<string> {
    try {
      return (await this.content).stamp();
    } catch (error) {
      return messageOf(error);
    }
  }

  private async update(): Promise<void> {
    if ((await this.stamp()) !== this.shown) this.changed.fire();
  }

  private async top(): Promise<Row[]> {
    this.shown = await this.stamp();
    try {
      const { rows, message, description } = (await this.content).rows();
      Object.assign(this.view, { message: message && plain(message), description: description && plain(description) });
      return rows;
    } catch (error) {
      this.view.message = plain(messageOf(error));
      return [];
    }
  }
}
