import { isFile, type Effect, type FileEffect, type RunEffect } from "./effects";
import { shortPath, type Places } from "./places";
import type { Reason } from "./verdict";
import { plural } from "../base/text";

const VERBS = { read: "reads", write: "edits", delete: "deletes" } as const;

/** What an effect does, in plain words that complete "The call …". */
export function describe(effect: Effect, places: Places): Pick<Reason, "action" | "verb" | "target"> {
  if (!isFile(effect)) return { action: actionOf(effect) };
  const verb = effect.namesOnly ? "lists" : effect.isNew ? "creates" : VERBS[effect.kind];
  const target = effect.label ?? pathOf(effect, places);
  return { action: `${verb} ${target}`, verb, target };
}

function actionOf(effect: Exclude<Effect, FileEffect>): string {
  switch (effect.kind) {
    case "fetch":
    case "send": {
      if (effect.family) return `downloads packages from ${effect.host}`;
      const onward = effect.followsRedirects ? " and wherever it redirects" : "";
      return `sends ${effect.kind === "send" ? "data" : "a request"} to ${effect.host}${onward}`;
    }
    case "run":
      if (effect.family === "@packages") return `downloads packages for ${programOf(effect)}`;
      return `runs ${effect.understood ? effect.words[0] : programOf(effect)}`;
    case "tool":
      return `uses the tool ${effect.name}`;
    case "opaque":
      return effect.why;
  }
}

function pathOf({ path, folder, files }: FileEffect, places: Places): string {
  const name = shortPath(path.real, places);
  if (!folder) return name;
  const shown = name === "." ? "the workspace folder" : name.replace(/\/?$/, "/");
  return files === undefined ? shown : `${shown} (${plural(files, "file")})`;
}

function programOf({ words, grantLength, destructive = [], doubt }: RunEffect): string {
  const named = words.slice(0, grantLength);
  // An option's value would read as an operand without it.
  const withOption = (word: string): string[] => {
    const before = words[words.indexOf(word) - 1] ?? "";
    return /^--?\w[^=]*$/.test(before) && !word.startsWith("-") ? [before, word] : [word];
  };
  const forced = doubt
    ? [doubt]
    : [...new Set(destructive.flatMap(withOption))].filter((word) => !named.includes(word));
  return [...named, ...forced].join(" ").replace(/[\0-\x03]+/g, "…");
}
