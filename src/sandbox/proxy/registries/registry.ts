import { orUndefined } from "../../../base/errors";

export type Protocol = "npm" | "python" | "cargo" | "go" | "maven";

/** An address below which packages are downloaded. */
export interface Registry {
  readonly protocol: Protocol;
  /** It ends in `/`, and has no user name. */
  readonly url: URL;
  /** The user's credentials for it. They stay outside the sandbox. */
  readonly headers?: Readonly<Record<string, string>>;
  /** It is one of the well-known ones, whose download hosts are listed too. */
  readonly isPublic?: boolean;
}

/** What the user's tools are set up for, and the same for the sandbox, without credentials. */
export interface ToolSetup {
  readonly registries: readonly Registry[];
  /** Texts by absolute path. */
  readonly files?: Readonly<Record<string, string>>;
  readonly variables?: Readonly<Record<string, string | undefined>>;
  /** Further certificates that the tools trust, as PEM. */
  readonly certificates?: readonly (string | undefined)[];
}

/** A registry at this address, if it is one. A user name in the address goes before `authorization`. */
export function registryAt(protocol: Protocol, address: unknown, authorization?: string): Registry[] {
  if (typeof address !== "string" || !/^https?:/i.test(address) || !URL.canParse(address)) return [];
  const { origin, pathname } = new URL(address);
  const given = authorizationIn(new URL(address)) ?? authorization;
  const url = new URL(origin + pathname.replace(/\/?$/, "/"));
  return [{ protocol, url, headers: given ? { authorization: given } : undefined }];
}

/** The header for the user name and password that an address holds. */
export function authorizationIn({ username, password }: URL): string | undefined {
  const decoded = (text: string): string => orUndefined(() => decodeURIComponent(text)) ?? text;
  return basic(decoded(username), decoded(password));
}

export function basic(user: string | undefined, password: string | undefined): string | undefined {
  if (!user && !password) return undefined;
  return `Basic ${Buffer.from(`${user ?? ""}:${password ?? ""}`).toString("base64")}`;
}

export function bearer(token: string | undefined): string | undefined {
  return token ? `Bearer ${token}` : undefined;
}

/** Text with addresses, less their user names and passwords. */
export function withoutUsers(text: string): string {
  return text.replace(/:\/\/[^\s/,|]*@/g, "://");
}
