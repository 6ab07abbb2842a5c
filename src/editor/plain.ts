import { visible } from "../base/text";

/**
 * Text for a notification, quick pick or status item. VS Code would turn `[a](command:b)` into a link and `$(a)` into
 * an icon; a word joiner, which has no width, keeps both as text.
 */
export function plain(text: string): string {
  return visible(text).replace(/([\]$])\(/g, "$1\u2060(");
}
