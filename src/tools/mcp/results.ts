import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/sdk/types.js";
import { textContent, type ContentPart } from "../../gate/outcome";
import { capped } from "../capped";

export function contentOf({ content, structuredContent }: CallToolResult): ContentPart[] {
  const texts = content.flatMap((block) => (block.type === "image" ? [] : blockText(block)));
  const images = content.flatMap((block): ContentPart[] =>
    block.type === "image" ? [{ type: "image", mediaType: block.mimeType, base64: block.data }] : [],
  );
  // A server should repeat structured content as text, but need not.
  if (structuredContent && !content.some(({ type }) => type === "text")) texts.push(JSON.stringify(structuredContent));
  const text = capped(texts.join("\n")) || (images.length > 0 ? "" : "[No content.]");
  return [...textContent(text), ...images];
}

function blockText(block: Exclude<ContentBlock, { type: "image" }>): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "audio":
      return `[${block.mimeType} content, not shown.]`;
    case "resource_link":
      return `[${block.name}: ${block.uri}]`;
    case "resource":
      return `[${block.resource.uri}]\n${"text" in block.resource ? block.resource.text : "[Binary, not shown.]"}`;
  }
}
