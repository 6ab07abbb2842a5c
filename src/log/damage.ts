import { plural } from "../base/text";

export function damageNote(lines: number, place = "the log"): string {
  return `Skipped ${plural(lines, "damaged line")} in ${place}, so calls may be missing.`;
}
