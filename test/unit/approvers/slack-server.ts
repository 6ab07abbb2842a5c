import { ChatServer, NEAR_MISSES, SPEED, type Call } from "./chat-server";
import type { Driver, Shown } from "./contract";

interface Message {
  ts: string;
  user: string;
  text: string;
  bot_id?: string;
  blocks?: { block_id: string; elements: { elements: { type: string; text: string }[] }[] }[];
  reactions: Record<string, string[]>;
  thread: Message[];
}

const TOKEN = "xoxb-local-token";
const NAMES = { once: "white_check_mark", always: "repeat", reject: "x" };
/** Each method's calls a minute, and its scope. */
const METHODS: Record<string, [number, string?]> = {
  "auth.test": [100],
  "chat.postMessage": [60, "chat:write"],
  "chat.update": [50, "chat:write"],
  "conversations.history": [50, "channels:history"],
  "conversations.replies": [50, "channels:history"],
  "conversations.info": [50, "channels:read"],
  "conversations.list": [20, "channels:read"],
  "conversations.open": [50, "im:write"],
  "files.getUploadURLExternal": [100, "files:write"],
  "files.completeUploadExternal": [100, "files:write"],
  "reactions.add": [50, "reactions:write"],
  "reactions.get": [50, "reactions:read"],
  "users.info": [100, "users:read"],
};
const PAGE = 60;

const partsOf = ({ blocks = [] }: Message) => blocks.flatMap((block) => block.elements.flatMap((it) => it.elements));

export class SlackServer extends ChatServer implements Driver {
  readonly approvers = ["UALICE", "UOTHERBOT"];
  readonly messages: Message[] = [];
  readonly scopes = new Set([...Object.values(METHODS).flatMap(([, scope]) => scope ?? []), "im:history"]);
  isMember = true;
  private clock = 100_000;
  private readonly files = new Map<string, { text: string; isShared?: boolean }>();

  get variables() {
    const server = { SLACK_API_URL: `${this.origin}/api`, ASSENT_CHAT_SPEED: String(SPEED) };
    return { SLACK_BOT_TOKEN: TOKEN, SLACK_CHANNEL: "C1", ...server };
  }

  shown() {
    return this.messages.map((message) => {
      const file = this.files.get(`request-${message.blocks![0]!.block_id}.txt`);
      return { id: message.ts, text: [...partsOf(message).map(({ text }) => text), file?.text].join("\n") };
    });
  }

  react({ id }: Shown, choice: keyof typeof NAMES, user: string) {
    const users = (this.find(id)!.reactions[NAMES[choice]] ??= []);
    if (!users.includes(user)) users.push(user);
  }

  reply({ id }: Shown, text: string, user = "UALICE", bot_id?: string) {
    const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
    this.find(id)!.thread.push({ ...this.message(user, escaped), bot_id });
  }

  async answer(shown: Shown, choice: keyof typeof NAMES, { feedback = "", stranger = false } = {}) {
    if (feedback) this.reply(shown, `no: ${feedback}`);
    else this.react(shown, choice, stranger ? "USTRANGER" : "UALICE");
  }

  async garble(shown: Shown) {
    for (const text of NEAR_MISSES) this.reply(shown, text);
  }

  ending({ id }: Shown) {
    const parts = partsOf(this.find(id)!);
    return parts.some(({ text }) => text.includes("Or reply")) ? undefined : parts[0]!.text;
  }

  protected isPost({ url }: Call) {
    return url.pathname === "/api/chat.postMessage";
  }

  protected tooMany() {
    return Response.json({ ok: false, error: "ratelimited" }, { status: 429, headers: { "retry-after": "1" } });
  }

  protected async handle({ url, headers, body }: Call) {
    const [, kind, method = ""] = url.pathname.split("/");
    const form = await body.formData();
    if (kind === "upload") {
      this.files.set(method, { text: await (form.get("body") as File).text() });
      return new Response("OK");
    }
    const [rate, needed] = METHODS[method]!;
    if (this.isOver(method, rate, 60_000)) return this.tooMany();
    if (headers.authorization !== `Bearer ${TOKEN}`) return Response.json({ ok: false, error: "invalid_auth" });
    if (needed && !this.scopes.has(needed)) return Response.json({ ok: false, error: "missing_scope", needed });
    const result = this.run(method, Object.fromEntries(form) as Record<string, string>);
    const json = typeof result === "string" ? { ok: false, error: result } : { ok: true, ...result };
    return Response.json(json, { headers: { "x-oauth-scopes": [...this.scopes].join(",") } });
  }

  private run(method: string, args: Record<string, string>): object | string {
    if (args.channel && !["C1", "D1"].includes(args.channel)) return "channel_not_found";
    const target = this.find(args.ts ?? args.timestamp)!;
    switch (method) {
      case "auth.test":
        return { user_id: "UBOT" };
      case "users.info":
        return { user: { name: args.user!.slice(1).toLowerCase(), is_bot: args.user!.endsWith("BOT") } };
      case "conversations.open":
        return { channel: { id: "D1" } };
      case "conversations.list":
        return { channels: [{ id: "C1", name: "approvals" }] };
      case "conversations.info":
        return { channel: args.channel === "D1" ? { is_im: true, user: "UOWNER" } : { is_member: this.isMember } };
      case "files.getUploadURLExternal":
        return { file_id: args.filename, upload_url: `${this.origin}/upload/${args.filename}` };
      case "files.completeUploadExternal":
        this.files.get(JSON.parse(args.files!)[0].id)!.isShared = Boolean(args.channel_id);
        return { files: [] };
      case "chat.postMessage":
        this.messages.push(this.filled(this.message("UBOT", ""), args));
        return { ts: this.messages.at(-1)!.ts };
      case "chat.update":
        return { ts: this.filled(target, args).ts };
      case "reactions.add":
        if (target.reactions[args.name!]?.includes("UBOT")) return "already_reacted";
        (target.reactions[args.name!] ??= []).push("UBOT");
        return {};
      case "reactions.get":
        return { message: this.wire(target, Infinity) };
      case "conversations.replies":
        return this.page([target, ...target.thread], args);
      default: {
        const isIn = ({ ts }: Message) => ts > (args.oldest ?? "") || (ts === args.oldest && args.inclusive === "true");
        return this.page(this.messages.filter(isIn).reverse(), args);
      }
    }
  }

  private filled(message: Message, { text = "", blocks = "[]" }: Record<string, string>) {
    Object.assign(message, { text, blocks: JSON.parse(blocks) });
    if (/[<>]/.test(text)) this.violations.push(`Markup in ${text}`);
    for (const part of partsOf(message)) {
      if (part.type !== "text" || part.text.length > 3000) this.violations.push("An element is too long, or no text.");
      const [name] = /request-[\w-]{22}\.txt/.exec(part.text) ?? [];
      if (name && !this.files.get(name)?.isShared) this.violations.push("A request came before its file.");
    }
    return message;
  }

  private page(messages: Message[], { cursor = "0" }: Record<string, string>) {
    const end = Number(cursor) + PAGE;
    const response_metadata = { next_cursor: end < messages.length ? String(end) : "" };
    return { messages: messages.slice(Number(cursor), end).map((each) => this.wire(each, 3)), response_metadata };
  }

  private wire({ thread, reactions, ...message }: Message, named: number) {
    const list = Object.entries(reactions).map(([name, all]) => ({
      name,
      count: all.length,
      users: all.slice(0, named),
    }));
    return { ...message, reactions: list, latest_reply: thread.at(-1)?.ts };
  }

  private message(user: string, text: string): Message {
    return { ts: `1700000000.${++this.clock}`, user, text, reactions: {}, thread: [] };
  }

  private find(ts: string | undefined) {
    return this.messages.find((message) => message.ts === ts);
  }
}
