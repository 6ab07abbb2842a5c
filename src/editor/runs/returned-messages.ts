import * as vscode from "vscode";
import type { Task } from "../../agent/events";
import type { Conversation } from "../../engine/conversation";

/** Messages on their way back to the input. Each waits until its run is in front, or closed. */
export class ReturnedMessages implements vscode.Disposable {
  private waiting: readonly { readonly run: Conversation; readonly task: Task }[] = [];
  private readonly added = new vscode.EventEmitter<void>();
  readonly onDidAdd = this.added.event;

  constructor(private readonly isBehind: (run: Conversation) => boolean) {}

  get areDue(): boolean {
    return this.waiting.some(({ run }) => !this.isBehind(run));
  }

  add(run: Conversation, tasks: readonly Task[]): void {
    this.waiting = [...this.waiting, ...tasks.map((task) => ({ run, task }))];
    this.added.fire();
  }

  takeDue(): Task[] {
    const due = this.waiting.filter(({ run }) => !this.isBehind(run));
    this.waiting = this.waiting.filter((each) => !due.includes(each));
    return due.map(({ task }) => task);
  }

  dispose(): void {
    this.added.dispose();
  }
}
