import type { SettingsLayer } from "./layers";

type Texts = Readonly<Record<string, string>>;

interface Named {
  readonly name: string;
  /** Its hints may lower a tool's risk. */
  readonly trusted?: boolean;
}

export interface ProgramServer extends Named {
  readonly command: string;
  readonly args?: readonly string[];
  readonly env?: Texts;
  readonly cwd?: string;
}

export interface WebServer extends Named {
  readonly url: string;
  readonly headers?: Texts;
}

export type McpServer = ProgramServer | WebServer;

/** With no `_` and one case, a tool's name says which server it belongs to, however rules spell it. */
const NAME = /^[a-z][a-z0-9-]{0,23}$/;

/** The first words of Assent's own tools, and of their aliases in rules. */
export const RESERVED_NAMES: readonly string[] =
  "acp apply command copy delete edit execute kill list move present read scrape web write".split(" ");

/** As much as the review of a workspace's settings shows of one entry. */
const MAX_REVIEWED_LENGTH = 1000;

const isText = (value: unknown): value is string => typeof value === "string";
const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

type Shape = readonly [what: string, fits: (value: unknown) => boolean];

const TEXT: Shape = ["text in quotes", (value) => isText(value) && value.trim() !== ""];
const TEXTS: Shape = ["an object of texts", (value) => isObject(value) && Object.values(value).every(isText)];
const FLAG: Shape = ["true or false", (value) => typeof value === "boolean"];
const PROGRAM: Record<string, Shape> = {
  trusted: FLAG,
  command: TEXT,
  args: ["a list of texts", (value) => Array.isArray(value) && value.every(isText)],
  env: TEXTS,
  cwd: TEXT,
};
const WEB: Record<string, Shape> = {
  trusted: FLAG,
  url: ["an http or https URL", (value) => isText(value) && /^(https?:\/\/|\$\{env:)/i.test(value)],
  headers: TEXTS,
};

/** Each server of the setting as JSON that changes with its meaning, not with its layout. Throws on any fault. */
export function serverValues(held: unknown, origin: SettingsLayer["origin"], at: (index?: number) => string): string[] {
  if (!isObject(held)) throw new Error(`${at()}: assent.mcpServers is an object, with a key for each server.`);
  return Object.entries(held).map(([name, server], index) => {
    const fault = (cause: string): Error =>
      new Error(`${at(index)}: ${JSON.stringify(name)} in assent.mcpServers cannot be read: ${cause}.`);
    if (!NAME.test(name)) throw fault("a name is up to 24 lower-case letters, digits and hyphens, a letter first");
    if (RESERVED_NAMES.includes(name)) throw fault("Assent's own tools start with that name, so choose another");
    if (!isObject(server) || "command" in server === "url" in server) throw fault('it needs either "command" or "url"');
    const shapes = "url" in server ? WEB : PROGRAM;
    const keys = Object.keys(shapes);
    for (const [key, value] of Object.entries(server)) {
      if (!keys.includes(key)) throw fault(`${JSON.stringify(key)} is not one of ${keys.join(", ")}`);
      const [what, fits] = shapes[key]!;
      if (!fits(value)) throw fault(`"${key}" must be ${what}`);
    }
    const value = JSON.stringify({ name, ...Object.fromEntries(keys.map((key) => [key, sorted(server[key])])) });
    if (origin === "workspace" && value.length > MAX_REVIEWED_LENGTH) {
      throw fault(`it is too long to review, at over ${MAX_REVIEWED_LENGTH} characters`);
    }
    return value;
  });
}

export function serverOf(value: string): McpServer {
  return JSON.parse(value) as McpServer;
}

function sorted(value: unknown): unknown {
  return isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}
