import { mkdir, readFile } from "node:fs/promises";
import path from "node:path";
import { applyEdits, modify, parse } from "jsonc-parser";
import writeFileAtomic from "write-file-atomic";
import { hasCode } from "../policy/errors";
import { whileLocked } from "../store/replace-locked";
import { parseSettings } from "./settings-file";

/** Adds to `assent.allow` in a settings file, and keeps the rest of it as it is. `lock` is a path in the store. */
export async function addAllowRules(file: string, rules: readonly string[], lock: string): Promise<void> {
  await whileLocked(lock, async () => {
    const whole = await readFile(file, "utf8").catch((error: unknown) =>
      hasCode(error, "ENOENT") ? "{\n}\n" : Promise.reject(error as Error),
    );
    const mark = whole.startsWith("\uFEFF") ? "\uFEFF" : "";
    let text = whole.slice(mark.length);
    const key = [...(file.endsWith(".code-workspace") ? ["settings"] : []), "assent.allow"];
    const held = [parseSettings(text, file).values.allow ?? []].flat();
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    const formattingOptions = {
      insertSpaces: !indent.includes("\t"),
      tabSize: indent.length,
      eol: text.includes("\r\n") ? "\r\n" : "\n",
    };
    const isList = Array.isArray(
      key.reduce((value: unknown, name) => (value as Record<string, unknown> | undefined)?.[name], parse(text)),
    );
    const added = [...new Set(rules)].filter((rule) => !held.includes(rule));
    if (!isList) text = applyEdits(text, modify(text, key, [...held, ...added], { formattingOptions }));
    else for (const rule of added) text = applyEdits(text, modify(text, [...key, -1], rule, { formattingOptions }));
    // Where the list was spelt another way, there would now be two.
    parseSettings(text, file);
    await mkdir(path.dirname(file), { recursive: true });
    await writeFileAtomic(file, mark + text);
  });
}
