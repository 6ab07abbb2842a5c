import * as vscode from "vscode";
import { mcpAccounts } from "../engine/mcp-accounts";
import type { Project } from "../engine/project";
import type { Browser, ServerAccount } from "../tools/mcp/sign-in";
import { externalUrl, openLink } from "./links";
import { showInfo } from "./messages";
import { plain } from "./plain";

const BROWSER: Browser = {
  reach: externalUrl,
  async open(page) {
    if (!(await openLink(page.href))) throw new Error("its page was not opened");
  },
};

async function pickAccount(project: Project, placeHolder: string): Promise<ServerAccount | undefined> {
  project.config.refreshOrThrow();
  const items = mcpAccounts(project).map((account) => ({
    label: account.written.name,
    description: plain(account.written.url),
    account,
  }));
  if (items.length === 0)
    throw new Error("No remote MCP server is in use. Add one to assent.mcpServers, or accept this workspace's.");
  return (await vscode.window.showQuickPick(items, { placeHolder }))?.account;
}

export async function signIn(project: Project): Promise<void> {
  const account = await pickAccount(project, "Sign in to which server?");
  if (!account) return;
  const { name } = account.written;
  const title = `Sign in to ${name} in your browser.`;
  const stop = new AbortController();
  try {
    await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title, cancellable: true },
      (_progress, token) => {
        token.onCancellationRequested(() => stop.abort());
        return account.signIn(BROWSER, stop.signal);
      },
    );
    showInfo(`Signed in to ${name}. The agent gets its tools with your next message.`);
  } catch (error) {
    if (!stop.signal.aborted) throw error;
  }
}

export async function signOut(project: Project): Promise<void> {
  const account = await pickAccount(project, "Sign out of which server?");
  if (!account) return;
  const { name } = account.written;
  showInfo((await account.signOut()) ? `Signed out of ${name}.` : `You are not signed in to ${name}.`);
}
