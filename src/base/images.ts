// This file imports nothing, so that the conversation's page can use it.

/** The formats that Anthropic, OpenAI and Google all take. */
export const IMAGE_TYPES: readonly string[] = ["image/png", "image/jpeg", "image/webp"];
/** Anthropic takes 5 MB of base64. */
export const MAX_IMAGE_BYTES = 3_750_000;

export interface Image {
  readonly mediaType: string;
  readonly base64: string;
}
