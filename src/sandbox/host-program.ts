import { isAtOrBelow, realPathOf } from "../base/files";
import { onPath } from "../paths/on-path";

/** A program of the host. Among a draft's mounts, one in the workspace would be the draft's own. */
export function findHostProgram(
  name: string,
  roots: readonly string[],
  searched = process.env.PATH,
): string | undefined {
  const isOutside = (place: string): boolean => !roots.some((root) => isAtOrBelow(realPathOf(place) ?? place, root));
  const found = onPath([name], searched?.split(":").filter(isOutside).join(":"));
  return found !== undefined && isOutside(found) ? found : undefined;
}
