import path from "node:path";
import type { McpServer } from "../../config/mcp-servers";
import { MODEL_KEY } from "../../processes/variables";

export interface Expanded<Server = McpServer> {
  readonly server: Server;
  /** Puts the names of variables back in the place of their values. */
  readonly mask: (text: string) => string;
}

/** Shorter values are settings such as `1` or `true`, and masking them would garble a message. */
const MIN_SECRET_LENGTH = 6;

/** Fills in `${env:NAME}`, `${env:NAME:-default}` and `${workspaceFolder}`. Throws where one has no value. */
export function expand<Server extends McpServer>(written: Server, root: string | undefined): Expanded<Server> {
  const secrets = new Map<string, string>();
  const fill = (whole: string, name: string | undefined, fallback: string | undefined): string => {
    if (name !== undefined && MODEL_KEY.test(name)) throw new Error(`${name} is a model key, which no server gets`);
    const value = name === undefined ? root && path.normalize(root) : process.env[name];
    if (!value && fallback !== undefined) return fallback;
    if (value === undefined) throw new Error(`${whole} is not set`);
    if (name !== undefined && value.length >= MIN_SECRET_LENGTH) secrets.set(value, whole);
    return value;
  };
  const server = JSON.parse(JSON.stringify(written), (_key, value: unknown) =>
    typeof value === "string" ? value.replace(/\$\{(?:env:([^}:]*)(?::-([^}]*))?|workspaceFolder)\}/g, fill) : value,
  ) as Server;
  return { server, mask: (text) => [...secrets].reduce((rest, [value, name]) => rest.split(value).join(name), text) };
}
