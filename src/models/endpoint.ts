import { EDITOR_PREFIX, PROVIDER_NAMES, PROVIDERS, type Provider, type ProviderName } from "./providers";

/** One model at one address. */
export interface Endpoint {
  /** `provider/id` */
  readonly name: string;
  readonly provider: ProviderName;
  readonly id: string;
  readonly url: string;
  /** What a key is bound to. */
  readonly origin: string;
}

export function endpointOf(name: string, baseUrl?: string): Endpoint {
  const provider = PROVIDER_NAMES.find((known) => name.toLowerCase().startsWith(`${known}/`));
  const id = provider && name.slice(provider.length + 1).trim();
  if (!provider || !id) {
    const prefixes = [EDITOR_PREFIX, ...PROVIDER_NAMES.map((known) => `${known}/`)].join(", ");
    throw new Error(`"${name}" does not name a model. Write one of ${prefixes} and then the model's own name.`);
  }
  const url = addressOf(PROVIDERS[provider], baseUrl);
  return { name: `${provider}/${id}`, provider, id, url: url.href.replace(/\/+$/, ""), origin: url.origin };
}

function addressOf({ label, defaultUrl }: Provider, baseUrl: string | undefined): URL {
  const text = baseUrl?.trim() || defaultUrl;
  if (!text) throw new Error(`An ${label} needs a base URL, such as http://localhost:8080/v1. Set assent.baseUrl.`);
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error("The base URL must start with http:// or https://.");
  if (url.href !== url.origin + url.pathname) throw new Error("The base URL cannot hold a user, password, ? or #.");
  if (url.pathname === "/" && defaultUrl) url.pathname = new URL(defaultUrl).pathname;
  return url;
}

/**
 * Whether the key in the provider's variable was meant for this address: the provider's own or, where it has none,
 * the one in the user's own settings. A base URL may be left from another provider, or come from a workspace.
 */
export function isHomeOfKey({ provider, origin }: Endpoint, usersBaseUrl?: string): boolean {
  const { defaultUrl = usersBaseUrl }: Provider = PROVIDERS[provider];
  return defaultUrl !== undefined && URL.parse(defaultUrl)?.origin === origin;
}
