import type { Update } from "grammy/types";
import { mkdir, readdir, readFile, rm, stat } from "node:fs/promises";
import path from "node:path";
import { lock } from "proper-lockfile";
import writeFileAtomic from "write-file-atomic";
import { hasCode } from "../../base/errors";
import type { TelegramApi } from "./api";

/** A person's tap on one of the bot's messages, or their reply to it. */
export interface IncomingAnswer {
  readonly chat: number;
  readonly message: string;
  readonly user: string;
  readonly who: string;
  readonly tap?: string;
  readonly text?: string;
}

const POLL = { timeout: 20, allowed_updates: ["message", "callback_query"] } as const;
const STALE_MS = 5000;
/** As long as Telegram itself keeps an update. */
const KEEP_MS = 24 * 3600_000;

function answersIn({ callback_query: tap, message: typed }: Update): IncomingAnswer[] {
  const from = tap?.from ?? typed?.from;
  const target = tap?.message ?? typed?.reply_to_message;
  if (!from || from.is_bot || !target) return [];
  if (typed && (typed.via_bot || typed.sender_chat || !typed.reply_to_message?.from?.is_bot)) return [];
  const who = from.username ? `@${from.username}` : from.first_name;
  const message = String(target.message_id);
  return [{ chat: target.chat.id, message, user: String(from.id), who, tap: tap?.data, text: typed?.text }];
}

/**
 * Telegram serves one poller, and forgets an update once the next poll confirms it. So whichever process holds the
 * folder's lock polls for all, and writes each batch there before it confirms it. Everyone reads the folder.
 */
export class Inbox {
  private readonly batches = new Map<string, IncomingAnswer[]>();
  private polling?: Promise<void>;
  private fault?: { readonly error: unknown; readonly busy: AbortSignal };

  constructor(
    private readonly api: TelegramApi,
    private readonly folder: string,
  ) {}

  /** All that was heard lately. Also takes over the polling, until `busy` aborts, if nobody does it. */
  async read(busy: AbortSignal): Promise<IncomingAnswer[]> {
    if (this.fault?.busy === busy) throw this.fault.error;
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    this.polling ??= this.lead(busy)
      .catch((error: unknown) => void (this.fault = { error, busy }))
      .finally(() => (this.polling = undefined));
    const names = new Set((await readdir(this.folder)).filter((name) => name.endsWith(".json")));
    for (const name of this.batches.keys()) if (!names.has(name)) this.batches.delete(name);
    for (const name of names) if (!this.batches.has(name)) this.batches.set(name, await this.load(name));
    return [...this.batches.values()].flat();
  }

  /** Resolves once the lock is free for others. */
  async stopped(): Promise<void> {
    await this.polling;
  }

  private async load(name: string): Promise<IncomingAnswer[]> {
    try {
      return JSON.parse(await readFile(path.join(this.folder, name), "utf8")) as IncomingAnswer[];
    } catch (error) {
      if (hasCode(error, "ENOENT") || error instanceof SyntaxError) return [];
      throw error;
    }
  }

  private async lead(busy: AbortSignal): Promise<void> {
    const lost = new AbortController();
    const options = { realpath: false, stale: STALE_MS, onCompromised: () => lost.abort() };
    const release = await lock(path.join(this.folder, "poller"), options).catch((error: unknown) => {
      if (!hasCode(error, "ELOCKED")) throw error;
    });
    if (!release) return;
    try {
      await this.prune();
      await this.poll(AbortSignal.any([busy, lost.signal]));
    } catch (error) {
      if (!lost.signal.aborted) throw error;
    } finally {
      if (!lost.signal.aborted) await release();
    }
  }

  private async poll(leading: AbortSignal): Promise<void> {
    // No offset outlives its batch: after an idle week, Telegram numbers updates anew.
    let offset: number | undefined;
    while (!leading.aborted) {
      const updates = await this.api.call(
        "poll",
        (client, cutOff) => client.getUpdates({ ...POLL, offset }, cutOff),
        leading,
      );
      const last = updates.at(-1)?.update_id;
      const heard = updates.flatMap(answersIn);
      const file = path.join(this.folder, `${Number(updates[0]?.update_id)}-${Number(last)}.json`);
      if (heard.length > 0) await writeFileAtomic(file, JSON.stringify(heard), { mode: 0o600 });
      for (const { callback_query: tap } of updates) if (tap) this.stopSpinner(tap.id);
      offset = last === undefined ? undefined : last + 1;
    }
  }

  /** It fails for an old tap, whose spinner has stopped by itself. */
  private stopSpinner(tap: string): void {
    this.api.call("other", (client, cutOff) => client.answerCallbackQuery(tap, {}, cutOff)).catch(() => undefined);
  }

  private async prune(): Promise<void> {
    for (const name of await readdir(this.folder)) {
      const file = path.join(this.folder, name);
      if (name.endsWith(".json") && (await stat(file)).mtimeMs < Date.now() - KEEP_MS) await rm(file, { force: true });
    }
  }
}
