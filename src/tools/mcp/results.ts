import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/sdk/types.js";
import { messageOf } from "../../base/errors";
import type { Image } from "../../base/images";
import { oneLine } from "../../base/text";
import { textContent, type ContentPart } from "../../gate/outcome";
import { capped } from "../capped";
import { imageContent } from "../image";

/** Each image stays in every later request, so one result may not fill it. */
const MAX_IMAGES = 8;

export function contentOf({ content, structuredContent }: CallToolResult): ContentPart[] {
  const [texts, notes]: [string[], string[]] = [[], []];
  const images: ContentPart[] = [];
  for (const block of content) {
    const image = imageIn(block);
    if (!image) {
      texts.push(blockText(block));
      continue;
    }
    const name = `An image (${oneLine(image.mediaType, 50)})`;
    try {
      if (images.length === MAX_IMAGES) throw new Error(`${name} is not shown: a result may hold ${MAX_IMAGES}.`);
      // The bytes decide the type: a provider refuses the whole request where it is stated wrongly.
      const shown = imageContent(name, Buffer.from(image.base64, "base64"))?.find(({ type }) => type === "image");
      if (!shown) throw new Error(`${name} is not shown: it is not a PNG, JPEG or WebP.`);
      images.push(shown);
    } catch (error) {
      notes.push(`[${messageOf(error)}]`);
    }
  }
  // A server should repeat structured content as text, but need not.
  if (structuredContent && !content.some(({ type }) => type === "text")) texts.push(JSON.stringify(structuredContent));
  const text = [capped(texts.join("\n")), ...notes.slice(0, MAX_IMAGES)].filter(Boolean).join("\n");
  return [...textContent(text || (images.length > 0 ? "" : "[No content.]")), ...images];
}

function imageIn(block: ContentBlock): Image | undefined {
  if (block.type === "image") return { mediaType: block.mimeType, base64: block.data };
  if (block.type !== "resource" || !("blob" in block.resource)) return undefined;
  const { mimeType, blob } = block.resource;
  return mimeType?.startsWith("image/") ? { mediaType: mimeType, base64: blob } : undefined;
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
