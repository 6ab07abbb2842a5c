import { fromWindows, nativePath } from "../paths/platform";
import type { Located, Resolver } from "../paths/resolver";
import type { Analysis } from "../policy/analysis";
import type { ChangedPath, Effect, FileEffect, FilePath, ToolCall } from "../policy/effects";
import { nameOf, parentOf, shortPath } from "../policy/places";
import { hostOf } from "../policy/rule";
import { quoteWord } from "../policy/words";
import { analyseCommand } from "../shell/analyse";
import type { Setting } from "../shell/findings";
import { parsePatch } from "./patch";

/** What a contained call changed meets the rules for this tool, whichever tool the call was. */
export const JUDGES_RESULTS = "apply_patch";

/** Reduces a call to its effects. Throws where its arguments make no sense. */
export function analyse(call: ToolCall, setting: Setting): Analysis {
  const { tool, args, traits, variables, actsAs, changed, observed } = call;
  if (variables) setting.resolver.host.useVariables(variables);
  if (observed) return { tool, effects: observed, uncontained: true };
  if (changed) {
    const effects = changedEffects(changed, setting.resolver);
    return {
      tool: JUDGES_RESULTS,
      effects: effects.length > 0 ? effects : [{ kind: "tool", name: tool, harmless: true }],
    };
  }
  if (actsAs) {
    const like = actsAs(args);
    const analysis = analyse({ tool: like.tool, args: like.args }, setting);
    if (analysis.effects[0]!.kind === "tool") throw new Error(`it acts as ${like.tool}, whose effects are not known`);
    // Those effects say all that it does, unless it claims a risk of its own.
    const itself = { kind: "tool", name: tool, ...traits, actsAs: like.tool, harmless: !traits?.risk } as const;
    return { ...analysis, tool, effects: [...analysis.effects, itself] };
  }
  const { resolver } = setting;
  const root = resolver.roots[0] ?? resolver.home;
  const text = (name: string, fallback?: string): string => {
    const value = args[name] ?? fallback;
    if (typeof value !== "string") throw new Error(`its argument "${name}" is not text`);
    return value;
  };
  const locate = (written: string, keepLink = false): Located => {
    const platform = resolver.platform.windows ? "win32" : "linux";
    return resolver.locate(nativePath(written, root.spelled, resolver.home.spelled, platform), root, keepLink);
  };
  const file = (kind: FileEffect["kind"], written: string): FileEffect =>
    effectOn(kind, locate(written, kind === "delete"));
  // The file tools take no folders, whose files nobody would have judged.
  const files = (...effects: FileEffect[]): Analysis => {
    const whole: Effect[] = effects.some(({ folder }) => folder) ? [{ kind: "opaque", why: "acts on a folder" }] : [];
    return { tool, effects: [...effects, ...whole] };
  };
  const [background, uncontained] = [Boolean(args.background), Boolean(args.uncontained)];

  switch (tool) {
    case "read_file":
      return { tool, effects: [file("read", text("path"))] };
    case "grep":
      return { tool, effects: [{ ...file("read", text("path", ".")), tree: true }] };
    case "list_files":
    case "glob":
      return { tool, effects: [{ ...file("read", text("path", ".")), namesOnly: true, tree: tool === "glob" }] };
    case "write_file":
      return files(file("write", text("path")));
    case "edit_file":
      return files(file("write", text("path")), file("read", text("path")));
    case "delete_file":
      return files(file("delete", text("path")));
    case "copy_file":
      return files(file("read", text("src")), file("write", text("dst")));
    case "move_file":
      return files(file("read", text("src")), file("delete", text("src")), file("write", text("dst")));
    case "apply_patch":
      return files(
        ...parsePatch(text("patch")).flatMap((patch) => {
          if (patch.kind !== "update") return file(patch.kind === "add" ? "write" : "delete", patch.path);
          const removal = patch.movedTo === undefined ? [] : [file("delete", patch.path)];
          return [file("write", patch.movedTo ?? patch.path), file("read", patch.path), ...removal];
        }),
      );
    case "web_fetch":
    case "scrape_page":
    case "crawl": {
      const host = hostOf(text("url"));
      if (!host) throw new Error("its address is not an http or https URL");
      return { tool, effects: [{ kind: "fetch", host }] };
    }
    case "execute_code":
      return {
        tool,
        background,
        uncontained,
        effects: [{ kind: "opaque", why: "runs code whose effects Assent cannot tell" }],
      };
    case "execute_command": {
      const command = text("command");
      const { spelled, real } = args.cwd === undefined ? root : locate(text("cwd", "."));
      const folder = { spelled, real };
      // The same words do something else in another folder.
      const place = resolver.roots.length > 1 ? folder.real : shortPath(folder.real, resolver);
      const line = folder.real === root.real ? command : `cd ${quoteWord(place)} && ${command}`;
      return {
        tool,
        line,
        command,
        folder,
        background,
        uncontained,
        effects: analyseCommand(command, folder, setting),
      };
    }
    default:
      return { tool, effects: [{ kind: "tool", name: tool, ...traits }] };
  }
}

function effectOn(kind: FileEffect["kind"], { spelled, real, stats }: Located): FileEffect {
  return { kind, path: { spelled, real }, folder: stats?.isDirectory(), isNew: kind === "write" && !stats };
}

/** The effects of changes that a sandbox saw. A link that is itself among them is replaced, so no path leads through it. */
function changedEffects(given: readonly ChangedPath[], resolver: Resolver): FileEffect[] {
  const { windows } = resolver.platform;
  const changed = windows ? given.map((each) => ({ ...each, path: fromWindows(each.path) })) : given;
  const replaced = new Set(changed.map(({ path }) => path));
  const folders = new Map<string, FilePath>();
  // A network path starts at `//host/`.
  const above = (path: string): string =>
    `${parentOf(path)}/` === resolver.topOf(path) ? `${parentOf(path)}/` : parentOf(path);
  const folderAt = (path: string): FilePath => {
    if (resolver.topOf(path) === path) return { spelled: path, real: path };
    const found = folders.get(path) ?? resolver.locate(nameOf(path), folderAt(above(path)), replaced.has(path));
    folders.set(path, found);
    return found;
  };
  return changed.map(({ kind, path }) => {
    if (!resolver.topOf(path)) throw new Error(`"${path}" is not an absolute path`);
    return effectOn(kind, resolver.locate(nameOf(path), folderAt(above(path)), true));
  });
}
