/** In one message. The page and the host both hold to it. */
export const MAX_IMAGES = 8;
