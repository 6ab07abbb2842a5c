import { MAX_IMAGE_BYTES, type Image } from "../../../base/images";
import { sizeText } from "../../../base/text";

const MAX_FILE_BYTES = 50_000_000;
/** Anthropic refuses a longer side once a conversation holds many images. */
const MAX_SIDE = 2000;
const JPEG_QUALITIES = [0.9, 0.6];

export function addressOf({ mediaType, base64 }: Image): string {
  return `data:${mediaType};base64,${base64}`;
}

/** Draws the file anew, which also leaves out what a photo says of its place. An error completes "FILE …". */
export async function readImage(file: File): Promise<Image> {
  if (file.size > MAX_FILE_BYTES) throw new Error(`is larger than ${sizeText(MAX_FILE_BYTES)}.`);
  const picture = await decode(file).catch(() => {
    throw new Error("cannot be read as an image.");
  });
  const scale = Math.min(1, MAX_SIDE / Math.max(picture.naturalWidth, picture.naturalHeight));
  const canvas = document.createElement("canvas");
  canvas.width = Math.ceil(picture.naturalWidth * scale);
  canvas.height = Math.ceil(picture.naturalHeight * scale);
  const context = canvas.getContext("2d")!;
  context.imageSmoothingQuality = "high";
  context.drawImage(picture, 0, 0, canvas.width, canvas.height);
  const lossless = file.type === "image/jpeg" ? undefined : encode(canvas, "image/png");
  if (lossless) return lossless;

  // JPEG would turn what is transparent black.
  context.globalCompositeOperation = "destination-over";
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  for (const quality of JPEG_QUALITIES) {
    const image = encode(canvas, "image/jpeg", quality);
    if (image) return image;
  }
  throw new Error(`cannot be made smaller than ${sizeText(MAX_IMAGE_BYTES)}.`);
}

/** Through an element, since `createImageBitmap` takes no SVG. */
async function decode(file: File): Promise<HTMLImageElement> {
  const picture = document.createElement("img");
  picture.src = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = reject;
    reader.readAsDataURL(file);
  });
  await picture.decode();
  if (picture.naturalWidth * picture.naturalHeight === 0) throw new Error("The image is empty.");
  return picture;
}

function encode(canvas: HTMLCanvasElement, mediaType: string, quality?: number): Image | undefined {
  const base64 = canvas.toDataURL(mediaType, quality).split(",")[1]!;
  return (base64.length * 3) / 4 <= MAX_IMAGE_BYTES ? { mediaType, base64 } : undefined;
}
