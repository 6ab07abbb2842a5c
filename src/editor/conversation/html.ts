import { randomUUID } from "node:crypto";
import * as vscode from "vscode";

/** Loads the page, which may run its one script and reach nothing but the extension's own bundles. */
export function loadPage(webview: vscode.Webview, extension: vscode.Uri): void {
  const folder = vscode.Uri.joinPath(extension, "dist");
  const address = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(folder, name)).toString();
  const nonce = randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src 'nonce-${nonce}'`,
    "font-src data:",
    "base-uri 'none'",
    "form-action 'none'",
  ];
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [folder] };
  webview.html = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
    <title>Assent conversation</title>
    <link rel="stylesheet" nonce="${nonce}" href="${address("conversation-page.css")}">
  </head>
  <body><script nonce="${nonce}" src="${address("conversation-page.js")}"></script></body>
</html>`;
}
