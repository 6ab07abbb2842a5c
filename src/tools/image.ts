import { imageSize } from "image-size";
import { orUndefined } from "../base/errors";
import { IMAGE_TYPES, MAX_IMAGE_BYTES } from "../base/images";
import { textContent, type ContentPart } from "../gate/outcome";

/** Anthropic refuses a longer side. */
const MAX_SIDE = 8000;
/** Their headers are little more than zeros, as many other files' are. */
const UNSURE_FORMATS = ["tga", "ico", "cur"];

/** Nothing where the bytes are no image. Throws for one that a provider would refuse, which would end the run. */
export function imageContent(name: string, bytes: Uint8Array): ContentPart[] | undefined {
  // A copy: in a file that is cut off, the library would read on into the rest of a pooled buffer.
  const { type, width = 0, height = 0 } = orUndefined(() => imageSize(new Uint8Array(bytes))) ?? {};
  if (type === undefined || UNSURE_FORMATS.includes(type) || width * height === 0) return undefined;
  const format = type === "jpg" ? "jpeg" : type;
  const mediaType = `image/${format}`;
  const what = `${format.toUpperCase()} image of ${width} × ${height} px`;
  const refuse = (why: string): never => {
    throw new Error(`${name} cannot be shown (${what}, ${bytes.length} bytes). ${why}`);
  };
  if (!IMAGE_TYPES.includes(mediaType)) refuse("Convert a copy to PNG, JPEG or WebP, and read that.");
  if (Math.max(width, height) > MAX_SIDE) refuse(`A side may have ${MAX_SIDE} px. Read a smaller copy.`);
  if (bytes.length > MAX_IMAGE_BYTES) refuse(`An image may have ${MAX_IMAGE_BYTES} bytes. Read a smaller copy.`);
  return [...textContent(`[${what}.]`), { type: "image", mediaType, base64: Buffer.from(bytes).toString("base64") }];
}
