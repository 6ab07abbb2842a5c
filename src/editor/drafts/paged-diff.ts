import * as vscode from "vscode";
import { plural } from "../../base/text";
import { registerCommands, setContext } from "../commands";

/** The multi-file diff loads and compares all its files before it shows any. */
const PAGE_SIZE = 50;

/** A file and its two sides, as `vscode.changes` takes them. */
export type Resource = readonly [file: vscode.Uri, before: vscode.Uri | undefined, after: vscode.Uri | undefined];

/** A multi-file diff's tab is known by its title alone. */
const pagesByTitle = new Map<string, { diff: PagedDiff; page: number }>();

function pageIn(tab: vscode.Tab | undefined): { diff: PagedDiff; page: number } | undefined {
  // The editor adds the count of files.
  return tab && pagesByTitle.get(tab.label.replace(/ \([^(]*\)$/, ""));
}

/** A multi-file diff that opens quickly whatever its size, by showing its files a page at a time. */
export class PagedDiff implements vscode.Disposable {
  private readonly titles: readonly string[];

  constructor(
    title: string,
    private readonly resources: readonly Resource[],
  ) {
    const { length } = resources;
    const titleOf = (first: number): string =>
      `${title}, ${first + 1}–${Math.min(first + PAGE_SIZE, length)} of ${plural(length, "file")}`;
    const pages = Math.ceil(length / PAGE_SIZE);
    this.titles = pages > 1 ? Array.from({ length: pages }, (_, page) => titleOf(page * PAGE_SIZE)) : [title];
    this.titles.forEach((each, page) => pagesByTitle.set(each, { diff: this, page }));
  }

  get pages(): number {
    return this.titles.length;
  }

  get tabs(): vscode.Tab[] {
    return vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter((tab) => pageIn(tab)?.diff === this);
  }

  /** Takes the focus, and the place of its earlier tabs. Without a page, it keeps to the one that is open. */
  async show(page = pageIn(this.tabs[0])?.page ?? 0): Promise<void> {
    const resources = this.resources.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
    await vscode.commands.executeCommand("vscode.changes", this.titles[page], resources);
    // It opens as a preview, which the next file or review would replace.
    await vscode.commands.executeCommand("workbench.action.keepEditor");
    const { activeTab } = vscode.window.tabGroups.activeTabGroup;
    if (pageIn(activeTab)?.diff === this) await closeTabs(this.tabs.filter((tab) => tab !== activeTab));
  }

  dispose(): void {
    for (const title of this.titles) if (pagesByTitle.get(title)?.diff === this) pagesByTitle.delete(title);
  }
}

/** Closing a multi-file diff reverts its files without asking, so one with unsaved edits stays. */
export async function closeTabs(tabs: readonly vscode.Tab[]): Promise<void> {
  const clean = tabs.filter((tab) => !tab.isDirty);
  if (clean.length > 0) await vscode.window.tabGroups.close(clean, true);
}

/** The title bar's buttons that turn the pages. */
export function pageCommands(): vscode.Disposable {
  const active = (): ReturnType<typeof pageIn> => pageIn(vscode.window.tabGroups.activeTabGroup.activeTab);
  const turn = (step: number): Promise<void> | undefined => {
    const shown = active();
    return shown?.diff.show((shown.page + step + shown.diff.pages) % shown.diff.pages);
  };
  let isPaged = false;
  const mark = (): void => {
    if (isPaged !== (active()?.diff.pages ?? 0) > 1) setContext("paged", (isPaged = !isPaged));
  };
  return vscode.Disposable.from(
    registerCommands({ nextFiles: () => turn(1), previousFiles: () => turn(-1) }),
    vscode.window.tabGroups.onDidChangeTabs(mark),
    vscode.window.tabGroups.onDidChangeTabGroups(mark),
  );
}
