import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/sdk/types.js";
import { IMAGE_TYPES, MAX_IMAGE_BYTES, type Image } from "../../base/images";
import { oneLine, sizeText } from "../../base/text";
import { textContent, type ContentPart } from "../../gate/outcome";
import { capped } from "../capped";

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
    const bytes = Buffer.from(image.base64, "base64");
    const mediaType = imageTypeOf(bytes);
    const omit = (why: string): number =>
      notes.push(`[An image (${oneLine(image.mediaType, 50)}) is not shown: ${why}.]`);
    if (!mediaType || !IMAGE_TYPES.includes(mediaType)) omit("it is not a PNG, JPEG or WebP");
    else if (bytes.length > MAX_IMAGE_BYTES) omit(`it is larger than ${sizeText(MAX_IMAGE_BYTES)}`);
    else if (images.length === MAX_IMAGES) omit(`a result may hold ${MAX_IMAGES} images`);
    else images.push({ type: "image", mediaType, base64: bytes.toString("base64") });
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

/** A provider refuses the whole request where an image is not of its stated type, so the bytes decide. */
function imageTypeOf(bytes: Buffer): string | undefined {
  const start = bytes.toString("latin1", 0, 12);
  if (start.startsWith("\x89PNG\r\n")) return "image/png";
  if (start.startsWith("\xff\xd8\xff")) return "image/jpeg";
  return /^RIFF.{4}WEBP/s.test(start) ? "image/webp" : undefined;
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
