import { useLayoutEffect, useRef } from "preact/hooks";
import type { Command, HostMessage, PageMessage } from "../protocol";

const editor = acquireVsCodeApi<{ draft: string }>();

export function post(message: PageMessage): void {
  editor.postMessage(message);
}

/** A click handler that runs one of the extension's commands. */
export function command(name: Command): () => void {
  return () => post({ type: "command", name });
}

export function useHostMessages(listener: (message: HostMessage) => void): void {
  const latest = useRef(listener);
  latest.current = listener;
  useLayoutEffect(() => {
    const receive = ({ data, origin }: MessageEvent<HostMessage>): void => {
      if (origin === window.origin) latest.current(data);
    };
    window.addEventListener("message", receive);
    return () => window.removeEventListener("message", receive);
  }, []);
}

/** The editor keeps it while the page is gone. */
export const savedDraft = {
  read: (): string => editor.getState()?.draft ?? "",
  write: (draft: string): void => void editor.setState({ draft }),
};

export function focusInput(): void {
  document.querySelector("textarea")?.focus();
}
