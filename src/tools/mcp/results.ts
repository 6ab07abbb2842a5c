import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/sdk/types.js";

export function textOf({ content, structuredContent }: CallToolResult): string {
  const parts = content.map(blockText);
  // A server should repeat structured content as text, but need not.
  if (structuredContent && !content.some(({ type }) => type === "text")) parts.push(JSON.stringify(structuredContent));
  return parts.join("\n") || "[No content.]";
}

function blockText(block: ContentBlock): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "image":
    case "audio":
      return `[${block.mimeType} content, not shown.]`;
    case "resource_link":
      return `[${block.name}: ${block.uri}]`;
    case "resource":
      return `[${block.resource.uri}]\n${"text" in block.resource ? block.resource.text : "[Binary, not shown.]"}`;
  }
}
