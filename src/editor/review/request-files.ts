import { EventEmitter, once } from "node:events";
import * as vscode from "vscode";
import { withoutMark } from "../../workspace/byte-order-marks";
import { oneLine } from "../../base/text";
import type { ApprovalRequest } from "../../gate/approver";
import { filesOfSet } from "../../gate/gravity";
import { includedFiles, optionalFiles, type FileChange } from "../../workspace/change-set";
import { opensAsUtf8 } from "../documents";

/** What a reviewer may edit. A writable side is also what gives the diff editor its revert arrows. */
export const PROPOSAL_SCHEME = "assent-proposal";
export const READ_ONLY_SCHEME = "assent-request";

interface HeldFile {
  text: string;
  mtime: number;
}

/** The texts that waiting requests show, as files in memory. A URI's query is the id of its request, if it has one. */
export class RequestFiles implements vscode.FileSystemProvider, vscode.Disposable {
  private readonly files = new Map<string, HeldFile>();
  private readonly arrivals = new EventEmitter().setMaxListeners(0);
  private isRestored = false;
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;
  private readonly registrations = vscode.Disposable.from(
    vscode.workspace.registerFileSystemProvider(PROPOSAL_SCHEME, this, { isCaseSensitive: true }),
    vscode.workspace.registerFileSystemProvider(READ_ONLY_SCHEME, this, { isCaseSensitive: true, isReadonly: true }),
    this.changed,
  );

  /** The editor restores tabs before their request is back. They wait for it until `restored`, and do not fail. */
  constructor(restored: Promise<unknown>) {
    void restored.then(() => {
      this.isRestored = true;
      this.arrivals.emit("change");
    });
  }

  /** Its time is always the same, so that unsaved edits which a reload brings back still fit it. */
  add(uri: vscode.Uri, text: string): vscode.Uri {
    this.files.set(uri.toString(), { text, mtime: 1 });
    this.arrivals.emit("change");
    return uri;
  }

  remove(uri: vscode.Uri): void {
    this.files.delete(uri.toString());
  }

  savedText(uri: vscode.Uri): string {
    return this.held(uri).text;
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    await this.arrivalOf(uri);
    const { text, mtime } = this.held(uri);
    return { type: vscode.FileType.File, ctime: 0, mtime, size: text.length };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    await this.arrivalOf(uri);
    // The byte order mark keeps the editor from applying the user's encoding setting, but shows in the status bar.
    return Buffer.from((opensAsUtf8(uri) ? "" : "\uFEFF") + withoutMark(this.held(uri).text));
  }

  writeFile(uri: vscode.Uri, content: Uint8Array): void {
    if (!this.files.has(uri.toString())) {
      throw vscode.FileSystemError.NoPermissions("This request is over. Make the change in the file itself.");
    }
    const file = this.held(uri);
    file.text = openDocuments().get(uri.toString())?.getText() ?? new TextDecoder().decode(content);
    file.mtime++;
  }

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  readDirectory(): [] {
    return [];
  }

  createDirectory(): void {
    // VS Code makes a file's folders before it saves; here they need not exist.
  }

  delete(uri: vscode.Uri): never {
    throw vscode.FileSystemError.NoPermissions(uri);
  }

  rename(uri: vscode.Uri): never {
    throw vscode.FileSystemError.NoPermissions(uri);
  }

  dispose(): void {
    this.registrations.dispose();
  }

  private async arrivalOf(uri: vscode.Uri): Promise<void> {
    while (!this.isRestored && !this.files.has(uri.toString())) await once(this.arrivals, "change");
  }

  private held(uri: vscode.Uri): HeldFile {
    const file = this.files.get(uri.toString());
    if (!file) throw vscode.FileSystemError.FileNotFound(uri);
    return file;
  }
}

export function openDocuments(): Map<string, vscode.TextDocument> {
  return new Map(vscode.workspace.textDocuments.map((document) => [document.uri.toString(), document]));
}

export function requestIdOf(uri: vscode.Uri | undefined): string | undefined {
  return uri?.scheme === PROPOSAL_SCHEME || uri?.scheme === READ_ONLY_SCHEME ? uri.query || undefined : undefined;
}

/** The files that get a box each. Git-ignored output comes last. */
export function listedFiles(request: ApprovalRequest): readonly FileChange[] {
  if (!request.draft) return filesOfSet(request);
  return [...includedFiles(request.changes), ...optionalFiles(request.changes)];
}

export function shownName(file: string): string {
  return oneLine(vscode.workspace.asRelativePath(file), 4096);
}
