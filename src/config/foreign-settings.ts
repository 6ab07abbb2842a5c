import { readBytes } from "./text-file";

/** The byte order marks of UTF-8, UTF-16 and UTF-32, once the zero bytes are gone. */
const MARK = /^(\xEF\xBB\xBF|\xFF\xFE|\xFE\xFF)/;
/** Not so an encrypted or wiped file, or one in an encoding that does not extend ASCII. */
const LOOKS_LIKE_JSON = /^\s*[{["/<]/;
/** Assent's name anywhere, or a key that seems meant to restrict though its prefix is misspelt. */
const MAY_BE_OURS = /assent|(deny|(?<![a-z])ask|entask|policies|permissions|approval)[^\w,]*([:=[{]|\/[*/])/i;

/** Whether a settings file plainly has no Assent key, however broken it is and whatever its encoding. */
export function isForeignSettings(file: string): boolean {
  // Without its zero bytes, ASCII in UTF-16 or UTF-32 of either order is ASCII.
  const text = (readBytes(file)?.toString("latin1") ?? "").replaceAll("\0", "").replace(MARK, "");
  const spelt = text
    .replace(/\\(?:u([\da-f]{4})|x([\da-f]{2}))/gi, (_, long?: string, short?: string) =>
      String.fromCharCode(parseInt((long ?? short)!, 16)),
    )
    .replace(/[^ -~]|\\/g, "");
  return LOOKS_LIKE_JSON.test(text) && !MAY_BE_OURS.test(spelt);
}
