// The files in which a project lists MCP servers for other agents. They restrict nothing, so a fault in one is only a warning.
import path from "node:path";
import { messageOf } from "../base/errors";
import { isRecord } from "../base/records";
import { oneLine } from "../base/text";
import { entriesOf, type ConfigEntry } from "./entries";
import { type ConfigFile, filesInFolders, type ProjectLocation } from "./files";
import { jsonValues } from "./settings-file";
import { readText } from "./text-file";

const MAX_NAME_LENGTH = 24;
/** Claude Code's way to write a variable. */
const BARE_VARIABLE = /\$\{(?!workspaceFolder\})(\w+(?::-[^}]*)?)\}/g;

export function mcpFiles({ roots }: ProjectLocation): ConfigFile[] {
  return filesInFolders(roots, [".mcp.json", ".vscode/mcp.json"]);
}

/** The servers in these files, as entries that need consent like the workspace's own. The first of a name counts. */
export function serversInFiles(
  location: ProjectLocation,
  earlier: readonly ConfigEntry[],
  warn: (message: string) => void,
): ConfigEntry[] {
  const names = new Set(earlier.flatMap(({ setting, key }) => (setting === "mcpServers" ? key! : [])));
  const orWarn = <T>(what: string, read: () => T[]): T[] => {
    try {
      return read();
    } catch (error) {
      warn(`${what} left out. ${messageOf(error)}`);
      return [];
    }
  };
  return mcpFiles(location).flatMap((place) =>
    orWarn(`The MCP servers in ${place.source} are`, () => listedIn(place)).flatMap(([written, server]) => {
      const name = nameOf(written);
      if (names.has(name) || server.disabled === true) return [];
      return orWarn(`The MCP server ${oneLine(written, 100)} is`, () => {
        const entries = entriesOf({ ...place, values: { mcpServers: { [name]: optionsOf(server) } } }, warn);
        names.add(name);
        return entries;
      });
    }),
  );
}

function listedIn({ file, source }: ConfigFile): [string, Record<string, unknown>][] {
  const { mcpServers, servers } = jsonValues(readText(file) ?? "", source);
  const listed = mcpServers ?? servers ?? {};
  if (!isRecord(listed)) throw new Error(`${path.basename(file)} needs a key for each server.`);
  return Object.entries(listed).map(([name, server]) => [name, isRecord(server) ? server : {}]);
}

function nameOf(written: string): string {
  const words = written.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return words.join("-").slice(0, MAX_NAME_LENGTH);
}

/** Without the keys that only other agents know, and without `trusted`, which is the user's to give. */
function optionsOf({ type, command, args, env, cwd, url, headers, envFile }: Record<string, unknown>): unknown {
  const text = JSON.stringify({
    type: type || undefined,
    ...(url === undefined ? { command, args, env, cwd } : { url, headers }),
  });
  if (envFile !== undefined || text.includes("${input:"))
    throw new Error("Assent reads no envFile and asks for no input. List it in assent.mcpServers, with ${env:NAME}.");
  return JSON.parse(text.replaceAll("${userHome}", "${HOME}").replace(BARE_VARIABLE, "${env:$1}"));
}
