import type { Image } from "../../base/images";
import { imageContent } from "../../tools/image";
import { MAX_IMAGES } from "./limits";

/** The images, with the types that their bytes have. Throws for one that a provider would refuse. */
export function checkedImages(images: readonly Image[]): Image[] {
  if (images.length > MAX_IMAGES) throw new Error(`A message takes ${MAX_IMAGES} images.`);
  return images.map(({ base64 }, index) => {
    const name = `Attachment ${index + 1}`;
    const image = imageContent(name, Buffer.from(base64, "base64"))?.find((part) => part.type === "image");
    if (!image) throw new Error(`${name} is not an image.`);
    return { mediaType: image.mediaType, base64: image.base64 };
  });
}
