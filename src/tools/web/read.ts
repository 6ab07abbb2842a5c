import { messageOf } from "../../base/errors";
import { hostOf } from "../../policy/rule";
import { capped, MAX_RESULT_LENGTH } from "../capped";
import { readable, type Readable } from "./html";
import { GuardedFetcher, type Download, type WebCall } from "./fetcher";

export async function readPage(call: WebCall, selector?: string): Promise<string> {
  const download = await new GuardedFetcher(call).get(call.url);
  return capped(pageOf(download, selector).text);
}

/** Breadth first, on the host where the first page turns out to be. The pages share one result's length. */
export async function crawl(call: WebCall, maxPages: number): Promise<string> {
  const fetcher = new GuardedFetcher(call);
  const first = await fetcher.get(call.url);
  const start = first.url.href.split("#")[0]!;
  const queue = new Set([start]);
  const pages: string[] = [];
  // A Set's iterator also visits what is added on the way.
  for (const address of queue) {
    if (pages.length === maxPages) break;
    try {
      const { text, links } = pageOf(address === start ? first : await fetcher.get(address));
      pages.push(text);
      for (const link of links) if (hostOf(link) === hostOf(start)) queue.add(link);
    } catch (error) {
      call.permit.signal.throwIfAborted();
      pages.push(`[${address}]\n[${messageOf(error)}]`);
    }
  }
  const shown = pages.map((page) => capped(page, Math.floor(MAX_RESULT_LENGTH / pages.length)));
  if (queue.size > pages.length) shown.push(`[${queue.size - pages.length} more not read.]`);
  return shown.join("\n\n");
}

function pageOf({ url, text, isHtml }: Download, selector?: string): Readable {
  const page = isHtml ? readable(text, url, selector) : { text, links: [] };
  return { ...page, text: `[${url.href}]\n${page.text || "[No text. The page may need scripts, which do not run.]"}` };
}
