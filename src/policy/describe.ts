import type { Effect } from "./effects";
import { shortPath, type Places } from "./places";
import { COMPUTED } from "./words";

const VERBS = { read: "reads", write: "edits", delete: "deletes" } as const;

/** What an effect does, in plain words that complete "The call …". */
export function describe(effect: Effect, places: Places): string {
  switch (effect.kind) {
    case "read":
    case "write":
    case "delete": {
      const name = shortPath(effect.path.real, places);
      return `${effect.namesOnly ? "lists" : VERBS[effect.kind]} ${name}${effect.folder && name !== "/" ? "/" : ""}`;
    }
    case "fetch":
      return `sends a request to ${effect.host}`;
    case "send":
      return `sends data to ${effect.host}`;
    case "run":
      return `runs ${effect.words.slice(0, effect.grantLength).join(" ").replaceAll(COMPUTED, "…")}`;
    case "tool":
      return `uses the tool ${effect.name}`;
    case "opaque":
      return effect.why;
  }
}
