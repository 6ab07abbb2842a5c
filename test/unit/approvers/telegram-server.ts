import { EventEmitter, once } from "node:events";
import { ChatServer, NEAR_MISSES, SPEED, type Call } from "./chat-server";
import type { Driver, Shown } from "./contract";

interface Content {
  chat_id: number | string;
  message_id: number;
  text: string;
  parse_mode?: string;
  entities: { type: string; offset: number; length: number }[];
  reply_markup?: { inline_keyboard: { callback_data: string }[][] };
  reply_parameters?: { message_id: number };
  offset?: number;
  callback_query_id: string;
}

type Message = Content & { file?: string; buttons?: string[] };

const TOKEN = "123456:local-token";
const GROUP = -100;
const ALICE = 11;

const refusal = (error_code: number, description: string, parameters = {}) =>
  Response.json({ ok: false, error_code, description, parameters }, { status: error_code });
const person = (id: number) => ({ id, is_bot: id === 13, first_name: `User ${id}` });

export class TelegramServer extends ChatServer implements Driver {
  readonly approvers = [String(ALICE), "13"];
  readonly messages: Message[] = [];
  readonly spinning = new Set<string>();
  /** Not yet confirmed. */
  updates: { update_id: number }[] = [];
  webhook = "";
  takesDocuments = true;
  conflicts = 0;
  poller?: AbortController;
  private ids = 0;
  private readonly documents = new Map<number, string>();
  private readonly news = new EventEmitter();

  get variables() {
    const server = { TELEGRAM_API_URL: `${this.origin}/`, ASSENT_CHAT_SPEED: String(SPEED) };
    return { TELEGRAM_BOT_TOKEN: TOKEN, TELEGRAM_CHAT_ID: String(GROUP), ...server };
  }

  /** A message that never had buttons is no request. */
  shown() {
    return this.messages
      .filter(({ buttons }) => buttons)
      .map(({ message_id, text, file = "" }) => ({ id: String(message_id), text: `${text}\n${file}` }));
  }

  tap(shown: Shown, choice: string, user = ALICE, buttonsOf = shown) {
    const id = String(++this.ids);
    const data = this.find(buttonsOf.id).buttons!.find((each) => each.endsWith(choice));
    this.spinning.add(id);
    this.push({ callback_query: { id, from: person(user), message: this.wire(shown), data } });
  }

  reply(shown: Shown, text: string, user = ALICE, more = {}) {
    const target = this.wire(shown);
    this.push({ message: { from: person(user), chat: target.chat, text, reply_to_message: target, ...more } });
  }

  async answer(shown: Shown, choice: string, { feedback = "", stranger = false } = {}) {
    if (feedback) this.reply(shown, `no: ${feedback}`);
    else this.tap(shown, choice, stranger ? 99 : ALICE);
  }

  async garble(shown: Shown) {
    for (const text of NEAR_MISSES) this.reply(shown, text);
    this.reply(shown, "yes", ALICE, { reply_to_message: undefined });
  }

  ending({ id }: Shown) {
    const { reply_markup, text } = this.find(id);
    return reply_markup?.inline_keyboard.length ? undefined : text.split("\n")[0];
  }

  protected isPost({ url }: Call) {
    return url.pathname.endsWith("/sendMessage");
  }

  protected tooMany() {
    return refusal(429, "Too Many Requests", { retry_after: 20 / SPEED });
  }

  protected async handle({ url, body, gone }: Call) {
    const [, bot, method = ""] = url.pathname.split("/");
    if (bot !== `bot${TOKEN}`) return refusal(401, "Unauthorized");
    const raw = await body.text();
    // Node's form parser refuses the unquoted file name that the client sends, and Telegram takes.
    const args = (
      method === "sendDocument" ? { chat_id: /"chat_id"\s+(\S+)/.exec(raw)![1] } : JSON.parse(raw)
    ) as Content;
    const [kind] = /^(send|edit)/.exec(method) ?? [];
    if (kind && this.isOver(kind, 1, Number(args.chat_id) < 0 ? 3000 : 1000)) return this.tooMany();
    const result = method === "getUpdates" ? await this.poll(args, gone) : this.run(method, args, raw);
    return result instanceof Response ? result : Response.json({ ok: true, result });
  }

  private run(method: string, args: Content, raw: string): unknown {
    const id = Number(args.chat_id);
    switch (method) {
      case "getMe":
        return { id: 1, is_bot: true };
      case "getWebhookInfo":
        return { url: this.webhook };
      case "getChatMember":
        return { status: "member" };
      case "getChat":
        if (id !== GROUP && !(id > 0)) return refusal(400, "Bad Request: chat not found");
        return {
          id,
          type: id > 0 ? "private" : "supergroup",
          permissions: { can_send_documents: this.takesDocuments },
        };
      case "answerCallbackQuery":
        return this.spinning.delete(args.callback_query_id);
      case "sendDocument":
        if (!this.takesDocuments) return refusal(400, "Bad Request: not enough rights to send documents to the chat");
        this.documents.set(++this.ids, /filename=[^]*?\r\n\r\n([^]*)\r\n--/.exec(raw)![1]!);
        return { message_id: this.ids };
      case "sendMessage": {
        const file = this.documents.get(args.reply_parameters?.message_id ?? 0);
        this.messages.push({ ...this.checked(args), message_id: ++this.ids, file });
        return { message_id: this.ids };
      }
      default: {
        const message = this.find(String(args.message_id));
        const looks = ({ text, reply_markup }: Content) => JSON.stringify([text, reply_markup]);
        if (looks(message) === looks(args)) return refusal(400, "Bad Request: message is not modified");
        Object.assign(message, { buttons: message.buttons, ...this.checked(args) });
        return true;
      }
    }
  }

  private checked(args: Content): Message {
    const { text, entities, parse_mode, reply_markup } = args;
    const buttons = reply_markup?.inline_keyboard.flat().map((button) => button.callback_data) ?? [];
    const literal = entities.filter(({ type }) => type === "pre" || type === "code");
    const parsed = literal.reduceRight(
      (rest, it) => rest.slice(0, it.offset) + rest.slice(it.offset + it.length),
      text,
    );
    if (text.length > 4096 || buttons.some((data) => Buffer.byteLength(data) > 64)) this.violations.push("Too long.");
    if (entities.some((it) => it.offset + it.length > text.trimEnd().length)) this.violations.push("A bad entity.");
    if (parse_mode || /@|https?:/.test(parsed)) this.violations.push(`Markup or a mention in ${parsed}`);
    return buttons.length > 0 ? { ...args, buttons } : args;
  }

  /** A second poll ends the first, and an offset forgets all before it. */
  private async poll({ offset = 0 }: Content, gone: AbortSignal) {
    if (this.webhook) return refusal(409, "Conflict: can't use getUpdates method while webhook is active");
    this.poller?.abort();
    const mine = (this.poller = new AbortController());
    this.updates = this.updates.filter(({ update_id }) => update_id >= offset);
    const signal = AbortSignal.any([gone, mine.signal]);
    if (this.updates.length === 0) await once(this.news, "update", { signal }).catch(() => undefined);
    if (this.poller === mine) this.poller = undefined;
    if (!mine.signal.aborted || gone.aborted) return this.updates.slice(0, 100);
    this.conflicts++;
    return refusal(409, "Conflict: terminated by other getUpdates request");
  }

  private push(update: object) {
    this.updates.push({ update_id: ++this.ids, ...update });
    this.news.emit("update");
  }

  private wire({ id }: Shown) {
    return { message_id: Number(id), chat: { id: Number(this.find(id).chat_id) }, from: { id: 1, is_bot: true } };
  }

  private find(id: string) {
    return this.messages.find(({ message_id }) => String(message_id) === id)!;
  }
}
