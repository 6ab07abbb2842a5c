import { existsSync, readdirSync, statSync } from "node:fs";
import path from "node:path";
import { nearest } from "../policy/near-names";
import { configFiles, fromHome, type ProjectLocation } from "./files";
import { isForeignSettings } from "./foreign-settings";
import { readText } from "./text-file";

const ENDINGS = /^(\.(ya?ml|yam|ymal|jsonc?|toml|txt))*$/;
const BESIDE_THE_FOLDER = [
  ...[".assent.yaml", ".assent.yml"],
  ...[".Assent", ".asent"].flatMap((folder) => [`${folder}/config.yaml`, `${folder}/config.yml`]),
];

/** Throws where a file is named almost as one that is read, since its restrictions would be void. */
export function checkStrayFiles(location: ProjectLocation): void {
  const { roots, store, home } = location;
  const configsIn = (folder: string): string[] => namedLike(folder, ["config", "configuration", "settings", "assent"]);
  const strays = [
    ...configsIn(store).map((file) => ({ file, meant: path.join(store, "config.yaml") })),
    ...roots.flatMap((root) => [
      ...[...configsIn(path.join(root, ".assent")), ...BESIDE_THE_FOLDER.map((name) => path.join(root, name))].map(
        (file) => ({ file, meant: path.join(root, ".assent", "config.yaml") }),
      ),
      ...namedLike(path.join(root, ".vscode"), ["settings"]).map((file) => ({
        file,
        meant: path.join(root, ".vscode", "settings.json"),
      })),
    ]),
  ].filter(({ file, meant }) => file !== meant && existsSync(file) && statSync(file).isFile());
  if (strays.length === 0) return;
  const read = configFiles(location).map(({ file }) => file);
  for (const { file, meant } of strays) {
    if (read.includes(file)) continue;
    // Where the volume ignores case, it is read under its right name.
    if (read.some((other) => isSameFile(file, other))) continue;
    if (meant.endsWith(".json") && (isForeignSettings(file) || !/"assent[."]/i.test(readText(file) ?? ""))) continue;
    throw new Error(
      `${fromHome(file, home)} is not read, so nothing in it is enforced. Move its settings to ${fromHome(meant, home)}, and remove it.`,
    );
  }
}

function namedLike(folder: string, stems: readonly string[]): string[] {
  if (!existsSync(folder) || !statSync(folder).isDirectory()) return [];
  return readdirSync(folder).flatMap((name) => {
    const [, stem = "", endings = ""] = /^\.?([^.]*)(.*)$/s.exec(name.toLowerCase().replace(/\s/g, ""))!;
    return ENDINGS.test(endings) && nearest(stem, stems) ? path.join(folder, name) : [];
  });
}

function isSameFile(file: string, other: string): boolean {
  if (!existsSync(other)) return false;
  const [a, b] = [statSync(file, { bigint: true }), statSync(other, { bigint: true })];
  return a.dev === b.dev && a.ino === b.ino;
}
