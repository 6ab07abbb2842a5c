import type { Probe } from "../sandbox/probe";

/** What a check of the sandbox found, and what follows from it. */
export function sandboxText({ backEnd, lack }: Probe): string {
  switch (backEnd) {
    case "overlay":
      return "The sandbox works, with overlays.";
    case "portable":
      return `The portable sandbox works, in which a draft is a plain copy. ${lack}`;
    case "none":
      return `There is no sandbox here, so commands cannot be previewed or contained, and unknown code in a draft asks. ${lack}`;
  }
}
