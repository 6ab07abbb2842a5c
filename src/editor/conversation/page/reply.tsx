import type { VNode } from "preact";
import { renderMarkdown } from "./markdown";
import { post } from "./host";

const COPIED_MS = 1500;

export function Reply({ text, label = "Assent" }: { text: string; label?: string }): VNode {
  return (
    <article
      class="reply"
      aria-label={label}
      onClick={({ target }) => followLink(target) || copyCode(target)}
      onKeyDown={({ key, target }) => key === "Enter" && followLink(target)}
      dangerouslySetInnerHTML={{ __html: renderMarkdown(text) }}
    />
  );
}

function followLink(target: EventTarget | null): boolean {
  const href = (target as Element).closest<HTMLElement>("[data-link]")?.dataset.link;
  if (href) post({ type: "link", href });
  return Boolean(href);
}

function copyCode(target: EventTarget | null): void {
  const button = (target as Element).closest("[data-copy]");
  if (!button) return;
  post({ type: "copy", text: button.closest(".code")!.querySelector("code")!.textContent });
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), COPIED_MS);
}
