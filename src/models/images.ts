import { hasCode, messageOf } from "../base/errors";
import type { Image } from "../base/images";
import { plural } from "../base/text";
import type { Message, Model, ModelRequest, Reply } from "./model";

/** Past 20 images, Anthropic refuses any over 2,000 pixels. Gemini takes 20 MB in a request. */
const MAX_IMAGES = 20;
const MAX_BASE64_LENGTH = 15_000_000;

const PLACEHOLDERS = {
  refused: "[An image is left out here: the model's server does not take it. Say so if you need it.]",
  old: "[An image is left out here, to make room for newer ones.]",
};

type Status = "taken" | keyof typeof PLACEHOLDERS;

/** What each model made of each image. It outlasts a `Model`, which may be made anew for each task. */
const STATUSES = new Map<string, WeakMap<Image, Status>>();

/**
 * An image stays in the conversation, so one that a model refuses would fail every later request. This sends a line of
 * text in its place, and in place of the oldest where there are too many. `whyNone` says why no image is worth a try.
 */
export function withImageLimits(model: Model, whyNone?: string): Model {
  const statuses = STATUSES.get(model.name) ?? new WeakMap<Image, Status>();
  STATUSES.set(model.name, statuses);
  const mark = (images: readonly Image[], status: Status): void =>
    images.forEach((image) => statuses.set(image, status));

  async function respond(request: ModelRequest): Promise<Reply> {
    const live = request.messages.flatMap(imagesIn).filter((image) => (statuses.get(image) ?? "taken") === "taken");
    const leaveOut = (images: readonly Image[], status: Status, why: string): void => {
      mark(images, status);
      if (images.length > 0) request.onNotice(`${model.name} does not see ${plural(images.length, "image")}. ${why}`);
    };
    const ask = (without: readonly Image[] = []): Promise<Reply> => {
      const statusOf = (image: Image): Status =>
        without.includes(image) ? "refused" : (statuses.get(image) ?? "taken");
      return model.respond({ ...request, messages: request.messages.map((each) => withPlaceholders(each, statusOf)) });
    };
    if (whyNone) {
      leaveOut(live, "refused", whyNone);
      return ask();
    }
    const sent = live.slice(surplusOf(live, (image) => statuses.has(image)));
    leaveOut(live.slice(0, live.length - sent.length), "old", "The oldest are left out, to fit one request.");
    const untried = sent.filter((image) => !statuses.has(image));
    // Servers word a refusal in many ways. So the images are to blame if the request passes without them.
    // After a restart all are untried, and one that was refused before must not take the newest with it.
    const newest = request.messages.map(imagesIn).findLast((images) => images.length > 0) ?? [];
    const suspects = [[], untried.filter((image) => !newest.includes(image)), untried, sent].filter(
      (images, at, all) => at === 0 || images.length > all[at - 1]!.length,
    );
    let refusal: unknown;
    for (const without of suspects) {
      try {
        const reply = await ask(without);
        mark(sent, "taken");
        if (refusal) leaveOut(without, "refused", messageOf(refusal));
        return reply;
      } catch (error) {
        if (!hasCode(error, "REQUEST_REFUSED")) throw error;
        refusal ??= error;
      }
    }
    throw refusal;
  }

  return { ...model, respond };
}

/** How many of the oldest must go. Those already seen go down to half of the limits, since each change spoils the cache. */
function surplusOf(images: readonly Image[], wasSeen: (image: Image) => boolean): number {
  const fits = (from: number, share: number): boolean =>
    images.length - from <= MAX_IMAGES * share &&
    images.slice(from).reduce((length, { base64 }) => length + base64.length, 0) <= MAX_BASE64_LENGTH * share;
  if (fits(0, 1)) return 0;
  const first = images.findIndex((image, at) => fits(at, wasSeen(image) ? 0.5 : 1));
  return first < 0 ? images.length : first;
}

function imagesIn(message: Message): readonly Image[] {
  if (message.role === "tool") return message.results.flatMap(({ images = [] }) => images);
  return (message.role === "user" && message.images) || [];
}

function withPlaceholders(message: Message, statusOf: (image: Image) => Status): Message {
  const replaced = <T extends { text: string; images?: readonly Image[] }>(holder: T): T => {
    const lines = (holder.images ?? [])
      .map(statusOf)
      .flatMap((status) => (status === "taken" ? [] : PLACEHOLDERS[status]));
    if (lines.length === 0) return holder;
    const images = holder.images?.filter((image) => statusOf(image) === "taken");
    return { ...holder, text: [holder.text, ...lines].join("\n"), images };
  };
  if (message.role === "tool") return { ...message, results: message.results.map(replaced) };
  return message.role === "user" ? replaced(message) : message;
}
