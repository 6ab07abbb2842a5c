import { unzipSync } from "node:zlib";
import { DomUtils, parseDocument } from "htmlparser2";
import { orUndefined } from "../../base/errors";
import { isPrivateHost } from "../../policy/addresses";
import { cargoDownloads } from "./registries/cargo";
import type { Protocol, Registry } from "./registries/registry";
import { stringOf, tableOf } from "./registries/user-files";

const MAX_GIVEN = 500_000;
export const MAX_LISTING_BYTES = 2 ** 27;

/** The paths below a registry's address that are packages or their listings. The rest of its site is not. */
const PACKAGE_PATHS: Record<Protocol, RegExp> = {
  npm: /^(@[^/]+\/)?[^/]+(\/(\d[^/]*|latest|next))?\/?$|\.(tgz|js)$|^download\/@|^-\/(ping|v1\/search|package\/.+\/dist-tags|npm\/v1\/(keys|attestations\/.+))$/,
  python: /^[^/]*\/?$|\/(json|index\.html)$|\.(whl|zip|egg|tgz|tar(\.\w+)?)(\.metadata)?$/,
  cargo: /^config\.json$|(^|\/)([12]|3\/[^/]|[^/]{2}\/[^/]{2})\/[^/]+$|\/download$|\.crate$|\/\d+\.\d+\.\d[^/]*$/,
  go: /\/@v\/[^/]+$|\/@latest$|^(sumdb\/[^/]+\/)?(supported$|latest$|lookup\/|tile\/)/,
  maven: /\.[\w-]+$/,
};
/** They hand out credentials, or say whose they are. */
const ACCOUNT_PATHS =
  /\/-\/(npm\/v1\/(tokens|user|oidc)|user|whoami|v1\/(login|done))(\/|$)|\/_session$|\/api\/(npm\/auth|v1\/me|security)(\/|$)/i;

/** A request that `@packages` stands for. */
export interface Download {
  readonly registry: Registry;
  /** The credentials to add. */
  readonly headers?: Registry["headers"];
  /** The user's settings name its host, which may therefore be a private one. */
  readonly isConfigured: boolean;
}

/** Which addresses are a registry's: those below its own, and those that it has given itself. */
export class Downloads {
  private readonly registries: Registry[] = [];
  private readonly configured: ReadonlySet<string>;
  private readonly origins = new Set<string>();
  private readonly given = new Map<string, Omit<Download, "isConfigured">>();

  constructor(registries: readonly Registry[]) {
    this.configured = new Set(registries.map(({ url }) => url.origin));
    this.add(registries);
  }

  hasOrigin({ origin }: URL): boolean {
    return this.origins.has(origin);
  }

  isAccount(url: URL): boolean {
    return (
      this.configured.has(url.origin) &&
      ACCOUNT_PATHS.test(
        decodedPath(url)
          .replace(/;[^/]*/g, "")
          .replace(/\/+/g, "/"),
      )
    );
  }

  at(url: URL): Download | undefined {
    const isConfigured = this.configured.has(url.origin);
    if (!isConfigured && isPrivateHost(url.host)) return undefined;
    const registry = this.registryOf(url);
    const found = registry ? { registry, headers: registry.headers } : this.given.get(url.href);
    return found && { ...found, isConfigured };
  }

  /** A redirect's target gets no credentials, unless it is the registry's anyway. */
  noteRedirect({ registry }: Download, from: URL, location: string): void {
    this.note(registry, from, location, false);
  }

  /** Whether the answer may name downloads that are elsewhere. Those of the public registries are known. */
  isListing({ registry: { protocol, isPublic } }: Download, { pathname }: URL): boolean {
    if (protocol === "cargo") return pathname.endsWith("/config.json");
    return (
      !isPublic && (protocol === "npm" ? !pathname.endsWith(".tgz") : protocol === "python" && pathname.endsWith("/"))
    );
  }

  noteListing({ registry }: Download, from: URL, body: Buffer, encoding: string | undefined): void {
    const decompress = encoding && encoding !== "identity" ? unzipSync : undefined;
    const text =
      orUndefined(() => (decompress?.(body, { maxOutputLength: MAX_LISTING_BYTES }) ?? body).toString()) ?? "";
    if (registry.protocol === "cargo") this.add(cargoDownloads(registry, text));
    else for (const link of linksIn(text, registry.protocol)) this.note(registry, from, link, true);
  }

  private registryOf(url: URL): Registry | undefined {
    const path = decodedPath(url);
    // A server may take these for a way out of the registry's folder.
    if (/(^|\/)\.\.?(;|\/|$)|[\\%\0]/.test(path)) return undefined;
    return this.registries.find(({ protocol, url: own }) => {
      const prefix = url.origin === own.origin && decodedPath(own);
      return prefix && path.startsWith(prefix) && PACKAGE_PATHS[protocol].test(path.slice(prefix.length));
    });
  }

  private add(registries: readonly Registry[]): void {
    for (const registry of registries) {
      const isSame = ({ url, protocol, headers }: Registry): boolean =>
        url.href === registry.url.href && protocol === registry.protocol && Boolean(headers ?? !registry.headers);
      if (!this.registries.some(isSame)) this.registries.push(registry);
      this.origins.add(registry.url.origin);
    }
    // The longest address goes first, and among equal ones that with credentials.
    this.registries.sort((a, b) => b.url.href.length - a.url.href.length || Number(!a.headers) - Number(!b.headers));
  }

  private note(registry: Registry, from: URL, link: string, isListed: boolean): void {
    const url = orUndefined(() => new URL(link, from));
    if (!url || !/^https?:$/.test(url.protocol) || this.registryOf(url)) return;
    if (this.given.size >= MAX_GIVEN) this.given.clear();
    const headers = isListed && url.origin === registry.url.origin ? registry.headers : undefined;
    const address = url.origin + url.pathname + url.search;
    this.given.set(address, { registry, headers });
    // Pip and uv first ask for a wheel's metadata, which lies beside it.
    if (url.pathname.endsWith(".whl"))
      this.given.set(`${url.origin}${url.pathname}.metadata${url.search}`, { registry, headers });
    this.origins.add(url.origin);
  }
}

function decodedPath({ pathname }: URL): string {
  return orUndefined(() => decodeURIComponent(pathname)) ?? pathname;
}

/** The download addresses in npm's document of a package, or in a Python index's page as JSON or HTML. */
function linksIn(text: string, protocol: Protocol): string[] {
  const json = orUndefined(() => tableOf(JSON.parse(text)));
  if (protocol === "npm")
    return [json, ...Object.values(tableOf(json?.versions))].flatMap(
      (each) => stringOf(tableOf(tableOf(each).dist).tarball) ?? [],
    );
  if (json) return [json.files].flat().flatMap((file) => stringOf(tableOf(file).url) ?? []);
  return DomUtils.getElementsByTagName("a", parseDocument(text)).flatMap(({ attribs }) => attribs.href ?? []);
}
