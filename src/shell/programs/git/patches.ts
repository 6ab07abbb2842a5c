import { repositoryTop } from "../../../paths/resolver";
import { join } from "../../../policy/places";
import { isComputed } from "../../../policy/words";
import type { Call } from "../../call";
import { forceUnless } from "../group";
import { changes } from "./paths";

const MAX_BYTES = 10_000_000;
const NAMED_FILE =
  /^(?:(?:---|\+\+\+) (?=.*\n(?:\+\+\+|@@) )|(?:rename|copy) (?:from|to|old|new) |diff --git \S+ )([^\t\n]+)/gm;

/** A patch names the files that it changes, and may name a protected one. */
export function appliesPatches(call: Call): void {
  const { operands, findings, folder, site } = call;
  // Another depth gives the names other paths.
  forceUnless(call, "-p", /^[01]$/);
  if (!folder) return;
  const top = repositoryTop(folder.real, findings.resolver) ?? folder.real;
  for (const word of operands.length > 0 ? operands : ["-"]) {
    const file = word === "-" ? undefined : call.locate(word);
    const text = !file
      ? site.input
      : findings.writes(file.real)
        ? undefined
        : findings.resolver.textAt(file.real, MAX_BYTES);
    if (typeof text !== "string" || (!file && isComputed(text)))
      return call.unknown("applies a patch that is known only when it runs");
    const names = new Set([...text.replaceAll("\r\n", "\n").matchAll(NAMED_FILE)].map(([, name]) => name!));
    names.delete("/dev/null");
    for (const name of names) {
      if (name.includes("\\")) return call.unknown("applies a patch with a file name that Assent cannot read");
      const plain = name.replaceAll('"', "");
      for (const each of [plain, plain.slice(plain.indexOf("/") + 1)])
        for (const start of new Set([top, folder.real])) changes(call, "write", join(start, each));
    }
  }
}
