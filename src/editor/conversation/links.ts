export type Link = { readonly url: string } | { readonly path: string; readonly line?: number };

const FILE = /^(?<path>(?:[a-z]:[\\/])?[^:#?]+)(?:(?::|#L)(?<line>\d{1,9})(?:[-:C]L?\d+)*|#[\w-]*)?$/i;

/** A web address, or a path such as `src/a.ts:12` or `src/a.ts#L12`. No other kind of link is followed. */
export function parseLink(href: string): Link | undefined {
  if (/^https?:\/\/[^/]/i.test(href)) return { url: href };
  let decoded: string;
  try {
    decoded = decodeURIComponent(href);
  } catch {
    return undefined;
  }
  const { path, line } = FILE.exec(decoded)?.groups ?? {};
  // Two slashes lead to another host.
  if (!path || /^[\\/]{2}/.test(path)) return undefined;
  return { path, line: line ? Number(line) : undefined };
}
