import { readFileSync } from "node:fs";
import path from "node:path";
import { orUndefined } from "../../../base/errors";
import { isAtOrBelow, realPathOf, statsOf } from "../../../base/files";
import { isRecord } from "../../../base/records";
import { isSecretName } from "../../../policy/secret-text";
import { IN_OVERLAYS } from "../../inside";
import { basic } from "./registry";

export type Table = Record<string, unknown>;
type Format = "ini" | "toml" | "yaml";

const PARSERS: Record<Format, () => Promise<{ parse(text: string): unknown }>> = {
  ini: () => import("ini"),
  toml: () => import("./toml"),
  yaml: async () => {
    const { parse } = await import("yaml");
    // A warning would print the line, which may hold a token.
    return { parse: (text) => parse(text, { logLevel: "error" }) as unknown };
  },
};

/** The user's own settings. A file in the workspace is never one of them, whatever names it or links to it. */
export class UserFiles {
  /** A sentence for each file that could not be parsed. */
  readonly problems: string[] = [];

  constructor(
    readonly home: string,
    readonly variables: NodeJS.ProcessEnv,
    private readonly workspace: readonly string[],
    /** Of the sandbox that gets copies of the settings. */
    readonly inside = IN_OVERLAYS,
  ) {}

  inHome(name: string): string {
    return path.resolve(this.home, name.replace(/^~\//, ""));
  }

  inConfig(name: string): string {
    return path.join(this.inHome(this.variables.XDG_CONFIG_HOME || ".config"), name);
  }

  text(file: string | undefined): string | undefined {
    const real = file && orUndefined(() => statsOf(file)) ? realPathOf(file) : undefined;
    if (!real || !statsOf(real)?.isFile() || this.workspace.some((root) => isAtOrBelow(real, root))) return undefined;
    return orUndefined(() => new TextDecoder().decode(readFileSync(real)).replace(/\r\n?/g, "\n"));
  }

  /** Empty where there is no such file. */
  async table(format: Format, file: string | undefined, prepare = (text: string): string => text): Promise<Table> {
    const text = this.text(file);
    if (text === undefined) return {};
    const parser = await PARSERS[format]();
    try {
      return tableOf(parser.parse(prepare(text)));
    } catch {
      // The parser's message would quote the file.
      this.problems.push(`${file} is not valid ${format.toUpperCase()}, so its registries are not known.`);
      return {};
    }
  }

  /** Fills in `${NAME}`, `${NAME?}`, `${NAME:-fallback}` and Maven's `${env.NAME}`. */
  expanded(value: unknown): string | undefined {
    return stringOf(value)?.replace(
      /\$\{(?:env\.)?(\w+)(?:\?|:?-([^${}]*))?\}/g,
      (_, name: string, fallback?: string) => this.variables[name] || (fallback ?? ""),
    );
  }

  /** The credentials that .netrc has for this address's host. */
  netrc(address: string): string | undefined {
    const text = this.text(this.variables.NETRC || this.inHome(".netrc"))?.replace(/^[ \t]*#.*/gm, "") ?? "";
    const words = [...text.matchAll(/"((?:[^"\\]|\\.)*)"|\S+/g)].map(
      ([word, quoted]) => quoted?.replace(/\\(.)/g, "$1") ?? word,
    );
    const url = orUndefined(() => new URL(address));
    const entries: Record<string, string | undefined>[] = [];
    for (let at = 0; at < words.length; at++) {
      const word = words[at]!;
      if (word === "machine" || word === "default") entries.push({});
      if (/^(machine|login|password|account)$/.test(word)) Object.assign(entries.at(-1) ?? {}, { [word]: words[++at] });
    }
    const entry = url && entries.find(({ machine = "" }) => [url.host, url.hostname].includes(machine.toLowerCase()));
    return basic(entry?.login, entry?.password);
  }
}

export function tableOf(value: unknown): Table {
  return isRecord(value) ? value : {};
}

export function stringOf(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

/** The switches and numbers among settings, such as `ignore-scripts`. Any other value could be a credential. */
export function switchesIn(settings: Table): Table {
  const isSwitch = ([name, value]: [string, unknown]): boolean =>
    /^[a-z][\w-]*$/i.test(name) &&
    !isSecretName(name) &&
    !/^(otp|username)$/.test(name) &&
    (typeof value === "string" || typeof value === "number" || typeof value === "boolean") &&
    /^(true|false|\d{1,9})$/.test(String(value));
  return Object.fromEntries(Object.entries(settings).filter(isSwitch));
}
