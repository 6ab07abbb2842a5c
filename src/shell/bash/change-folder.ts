import { constants } from "node:fs";
import { posix } from "node:path";
import { mayAccess } from "../../base/files";
import type { Located, Resolver } from "../../paths/resolver";
import { isComputed } from "../../policy/words";
import type { Frame } from "./frame";
import type { Outcome, State } from "./state";

/** `cd` fails where the folder is not there, and then the line goes on from the old one. */
export function changeFolder(args: readonly string[], state: State, { findings }: Frame): Outcome {
  const operands = args[0] === "--" ? args.slice(1) : args;
  const [target = findings.resolver.home.spelled] = operands;
  const { folder } = state;
  const isRelative = !target.startsWith("/");
  if (operands.length > 1 || target.startsWith("-") || isComputed(target) || (isRelative && !folder)) {
    return { ok: [{ ...state, folder: undefined }], failed: [state] };
  }
  const entered = (place: Located | undefined): State => ({
    ...state,
    folder: place && { spelled: place.spelled, real: place.real },
  });
  // Bash works out `..` by the names that led here, and only if that fails by the folders themselves.
  const goesUp = target.includes("..");
  const logical = findings.locate(goesUp ? posix.resolve(folder?.spelled ?? "/", target) : target, folder);
  const physical = goesUp ? findings.locate(target, folder) : logical;
  const succeeds =
    logical?.real === physical?.real && canEnter(logical, findings.resolver) && !/[^./]\/+\.\./.test(target);
  if (succeeds && !findings.isUnsettled(logical!.real)) return { ok: [entered(logical)], failed: [] };
  const fallback =
    physical && physical.real !== logical?.real ? [entered({ ...physical, spelled: physical.real })] : [];
  return { ok: [entered(logical), ...fallback], failed: [state] };
}

function canEnter(place: Located | undefined, resolver: Resolver): boolean {
  return place?.stats?.isDirectory() === true && mayAccess(resolver.reach(place.real), constants.X_OK);
}
