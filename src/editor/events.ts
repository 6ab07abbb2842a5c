import type * as vscode from "vscode";
import { atMost, untilAborted } from "../base/waiting";

/** Waits for an event that fits, but no longer than `ms`, or than until `signal` aborts. */
export async function nextEvent<Value>(
  event: vscode.Event<Value>,
  fits: (value: Value) => boolean,
  ms: number,
  signal?: AbortSignal,
): Promise<void> {
  let listener: vscode.Disposable | undefined;
  const fired = new Promise<void>((resolve) => (listener = event((value) => fits(value) && resolve())));
  await atMost(ms, signal ? untilAborted(fired, signal) : fired);
  listener?.dispose();
}
