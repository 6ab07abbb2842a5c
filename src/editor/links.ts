import * as vscode from "vscode";

/** Where the user's browser finds an address of this machine. In a remote window, this forwards the port. */
export async function externalUrl(address: string): Promise<string> {
  const url = new URL(address);
  // code-server answers with its port proxy's address alone, and drops the rest.
  const root = new URL((await vscode.env.asExternalUri(vscode.Uri.parse(url.origin))).toString(true));
  if (root.origin === url.origin) return address;
  root.pathname = root.pathname.replace(/\/$/, "") + url.pathname;
  root.search = url.search || root.search;
  root.hash = url.hash;
  return root.href;
}

/** The address that `openLink` hands to the editor. A desktop editor forwards the port by itself. */
export async function openedUrl(address: string): Promise<string> {
  return vscode.env.uiKind === vscode.UIKind.Web && /^https?:/i.test(address) ? externalUrl(address) : address;
}

/** Resolves with false where the user or the editor declined. */
export async function openLink(address: string): Promise<boolean> {
  // From a Uri, the editor would turn %26 and %2B in the query into & and +. It also takes text, and keeps that as it is.
  return vscode.env.openExternal((await openedUrl(address)) as unknown as vscode.Uri);
}
