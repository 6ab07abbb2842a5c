import { PermissionFlagsBits as Bits } from "discord-api-types/v10";
import { ChatServer, NEAR_MISSES, SPEED, type Call } from "./chat-server";
import type { Driver, Shown } from "./contract";

interface Content {
  embeds: { author: { name: string }; description: string; footer?: { text: string } }[];
  allowed_mentions?: { parse: string[] };
  nonce?: string;
  enforce_nonce?: boolean;
}

interface Message extends Content {
  id: string;
  type: number;
  author: ReturnType<typeof person>;
  content?: string;
  file?: string;
  message_reference?: { message_id: string };
  marks: { mark: string; user: string; type: string }[];
}

const TOKEN = "local.discord.token";
const [BOT, ALICE, GUILD, ROLE, DM] = ["1", "11", "500", "501", "8"];
const MARKS = { once: "✅", always: "🔁", reject: "❌" };
const GRANTED =
  Bits.ViewChannel |
  Bits.SendMessages |
  Bits.EmbedLinks |
  Bits.AttachFiles |
  Bits.AddReactions |
  Bits.ReadMessageHistory;

const person = (id: string) => ({ id, username: `user${id}`, bot: id === BOT || id === "13" });
const refusal = (status: number, code: number, message: string) => Response.json({ code, message }, { status });

export class DiscordServer extends ChatServer implements Driver {
  readonly approvers = [ALICE, "13"];
  readonly messages: Message[] = [];
  hasIntent = true;
  /** What the channel denies to the bot's role. */
  denied = 0n;
  private ids = 1_300_000_000_000_000_000n;

  get variables() {
    const server = { DISCORD_API_URL: `${this.origin}/api`, ASSENT_CHAT_SPEED: String(SPEED) };
    return { DISCORD_BOT_TOKEN: TOKEN, DISCORD_CHANNEL_ID: "7", ...server };
  }

  shown() {
    return this.messages.flatMap(({ id, embeds, file = "" }) =>
      embeds.map(({ description }) => ({ id, text: `${description.replaceAll("\u200b", "")}\n${file}` })),
    );
  }

  react({ id }: Shown, choice: keyof typeof MARKS, user: string, type = "0") {
    this.find(id).marks.push({ mark: MARKS[choice], user, type });
  }

  reply({ id }: Shown, content: string, user = ALICE, type = 19) {
    this.add({ type, author: person(user), content, message_reference: { message_id: id } });
  }

  async answer(shown: Shown, choice: keyof typeof MARKS, { feedback = "", stranger = false } = {}) {
    if (feedback) this.reply(shown, `no: ${feedback}`);
    else this.react(shown, choice, stranger ? "99" : ALICE);
  }

  async garble(shown: Shown) {
    for (const text of NEAR_MISSES) this.reply(shown, text);
    this.reply(shown, "yes", ALICE, 0);
  }

  ending({ id }: Shown) {
    const { footer, author } = this.find(id).embeds[0]!;
    return footer ? undefined : author.name;
  }

  protected isPost({ method }: Call) {
    return method === "POST";
  }

  protected tooMany() {
    const retry_after = 10 / SPEED;
    return Response.json({ retry_after }, { status: 429, headers: { "retry-after": String(retry_after) } });
  }

  protected async handle(call: Call) {
    const { method, url, headers } = call;
    if (headers.authorization !== `Bot ${TOKEN}`) return refusal(401, 0, "401: Unauthorized");
    const [root, channel, part, id = "", , mark] = url.pathname.split("/").slice(3).map(decodeURIComponent);
    const isOver = this.isOver(`${method} ${mark ? "reactions" : part}`, 5, mark || part !== "messages" ? 1000 : 5000);
    if (isOver) return this.tooMany();
    if (root === "users") return Response.json(person(BOT));
    if (root === "applications") return Response.json({ flags: this.hasIntent ? 1 << 19 : 0 });
    if (part === "members") return Response.json({ roles: [ROLE] });
    if (part === "roles") return Response.json([{ id: GUILD, permissions: String(GRANTED) }]);
    if (this.denied & Bits.ViewChannel) return refusal(403, 50001, "Missing Access");
    if (part === undefined) {
      const permission_overwrites = [{ id: ROLE, allow: "0", deny: String(this.denied) }];
      const dm = { type: 1, recipients: [person("22")] };
      return Response.json(channel === DM ? dm : { type: 0, guild_id: GUILD, permission_overwrites });
    }
    if (method === "POST") return this.post(call);
    if (method === "PATCH")
      return Response.json(Object.assign(this.find(id), this.checked((await call.body.json()) as Content)));
    if (method === "PUT") {
      if (this.denied & Bits.AddReactions) return refusal(403, 50013, "Missing Permissions");
      this.find(id).marks.push({ mark: mark!, user: BOT, type: "0" });
      return new Response(null, { status: 204 });
    }
    const page = <Item extends { id: string }>(items: Item[]) =>
      items
        .filter((item) => BigInt(item.id) > BigInt(url.searchParams.get("after") ?? 0))
        .slice(0, Math.min(100, Number(url.searchParams.get("limit") ?? 25)));
    if (mark) {
      const marks = this.find(id).marks.filter((it) => it.mark === mark && it.type === url.searchParams.get("type"));
      return Response.json(page(marks.map(({ user }) => person(user))));
    }
    const readable = this.denied & Bits.ReadMessageHistory ? [] : page(this.messages).reverse();
    return Response.json(readable.map((message) => this.wire(message)));
  }

  private async post({ headers, body }: Call) {
    const form = headers["content-type"]?.startsWith("multipart") ? await body.formData() : undefined;
    if (form && this.denied & Bits.AttachFiles) return refusal(403, 50013, "Missing Permissions");
    const content = this.checked(JSON.parse(form ? (form.get("payload_json") as string) : await body.text()));
    const file = await (form?.get("files[0]") as File | undefined)?.text();
    const earlier = content.enforce_nonce && this.messages.find(({ nonce }) => nonce === content.nonce);
    const embeds = this.denied & Bits.EmbedLinks ? [] : content.embeds;
    return Response.json(this.wire(earlier || this.add({ ...content, embeds, file })));
  }

  private checked(content: Content) {
    const { author, description, footer } = content.embeds[0]!;
    const isLong = author.name.length > 256 || description.length > 4096 || (footer?.text.length ?? 0) > 2048;
    if (isLong || (content.nonce?.length ?? 0) > 25) this.violations.push("Too long.");
    if (content.allowed_mentions?.parse.length !== 0) this.violations.push("Mentions are parsed.");
    if (!/^```diff\n(?:(?!```)[^])*\n```$/.test(description)) this.violations.push("Text is outside the code block.");
    return content;
  }

  private wire({ marks, file, content, ...message }: Message) {
    const reactions = [...new Set(marks.map(({ mark }) => mark))].map((name) => {
      const all = marks.filter(({ mark }) => mark === name);
      const burst = all.filter(({ type }) => type === "1").length;
      const me = all.some(({ user }) => user === BOT);
      return { emoji: { id: null, name }, me, count: all.length, count_details: { burst, normal: all.length - burst } };
    });
    return { ...message, content: (this.hasIntent && content) || "", attachments: file ? [{}] : [], reactions };
  }

  private add(fields: Partial<Message>) {
    this.messages.push({ id: String(++this.ids), type: 0, author: person(BOT), embeds: [], marks: [], ...fields });
    return this.messages.at(-1)!;
  }

  private find(id: string) {
    return this.messages.find((message) => message.id === id)!;
  }
}
