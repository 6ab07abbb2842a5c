import * as z from "zod/mini";
import { isRecord } from "../base/records";
import { choice, fields, flag, text, preprocessed } from "./shapes";

/** The first words of Assent's own tools, and of their aliases in rules. */
export const RESERVED_NAMES: readonly string[] =
  "acp apply command copy delete edit execute kill list move present read scrape web write".split(" ");

/** With no `_` and one case, a tool's name says which server it belongs to, however rules spell it. */
export const serverName = (): z.ZodMiniType<string> =>
  z.string().check(
    z.regex(/^[a-z][a-z0-9-]{0,23}$/, "a name is up to 24 lower-case letters, digits and hyphens, a letter first"),
    z.refine((name) => !RESERVED_NAMES.includes(name), "Assent's own tools start with that name, so choose another"),
  );

export const word = (): z.ZodMiniString<string> => z.string("it is not text; put it in quotes");
// In order, so that consent goes by a server's meaning and not by its layout.
export const texts = (): z.ZodMiniType<Record<string, string>> =>
  preprocessed(
    (value) =>
      isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
    z.record(z.string(), word(), "it is not an object of texts"),
  );

export interface ServerOptions {
  trusted?: boolean;
  /** As other agents write it. `command` or `url` decides. */
  type?: string;
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
  url?: string;
  headers?: Record<string, string>;
}

export const serverSchema = (): z.ZodMiniType<ServerOptions> =>
  fields({
    trusted: z.optional(flag()),
    type: z.optional(choice("transport", ["stdio", "http"], { local: "stdio", "streamable-http": "http" })),
    command: z.optional(text().check(z.minLength(1, "it is empty"))),
    args: z.optional(z.array(word(), "it is not a list")),
    env: z.optional(texts()),
    cwd: z.optional(text()),
    url: z.optional(
      text().check(z.refine((url) => /^(https?:\/\/|\$\{env:)/i.test(url), "it is not an http or https URL")),
    ),
    headers: z.optional(texts()),
  }).check(
    z.refine(
      ({ command, url }) => (command === undefined) !== (url === undefined),
      'it needs either "command" or "url"',
    ),
    z.refine(
      ({ url, args, env, cwd, headers }) => (url === undefined ? !headers : !args && !env && !cwd),
      '"headers" go with "url", and "args", "env" and "cwd" with "command"',
    ),
  );

type Server = ServerOptions & { readonly name: string };

export type ProgramServer = Omit<Server, "url" | "headers"> & { readonly command: string };
export type WebServer = Pick<Server, "name" | "trusted" | "headers"> & { readonly url: string };
export type McpServer = ProgramServer | WebServer;

export function serverOf(value: string): McpServer {
  const [name, server] = JSON.parse(value) as [string, object];
  return { name, ...server } as McpServer;
}
