// Follows the queue and sends answers. The open request changes only when the person picks another, and its buttons
// are enabled a moment later, so a click meant for one request never answers the next.
import { createRef, render, type VNode } from "preact";
import type { Deadline } from "../../../gate/deadlines";
import type { Card } from "../../card";
import type { Row, Summary } from "../queue";
import { CardView } from "./card";
import { call, keepToken, Refusal } from "./server";

const ENABLE_MS = 600;
const RETRY_MS = 2000;
const TIME = new Intl.DateTimeFormat([], { timeStyle: "short" });
const NEEDS_LINK = "Open the link that Assent gave you. It changes each time that the dashboard starts.";

interface OpenRequest {
  readonly id: string;
  /** A run that goes on asks again under the same id, and perhaps about other changes. */
  readonly at?: number;
  card?: Card;
  /** Made once, so that drawing the page skips a long diff. */
  view?: VNode;
  problem?: string;
  isEnabled?: boolean;
  isSent?: boolean;
}

const article = createRef<HTMLElement>();
const message = createRef<HTMLInputElement>();
let requests: readonly Row[] = [];
let current: OpenRequest | undefined;
let isLive = false;
let notice = "";
let clockOffset = 0;

function toggleQueue(isOpen?: boolean): void {
  document.body.classList.toggle("listing", isOpen);
  draw();
}

function isShown({ id, at }: Row): boolean {
  return id === current?.id && at === current.at;
}

function nextRequest(): Row | undefined {
  if (!isLive) return undefined;
  const at = requests.findIndex(isShown);
  return [...requests.slice(at + 1), ...requests].find((row) => !row.ending && !isShown(row));
}

async function show(id: string | undefined): Promise<void> {
  if (id === undefined) return;
  const mine: OpenRequest = (current = { id, at: requests.find((row) => row.id === id)?.at });
  toggleQueue(false);
  try {
    mine.card = await call<Card>(`/approve/${id}`);
    mine.view = <CardView card={mine.card} />;
  } catch (error) {
    mine.problem = error instanceof Refusal ? error.message : "This request could not be loaded.";
  }
  if (current !== mine) return;
  draw();
  article.current!.focus();
  setTimeout(() => {
    mine.isEnabled = mine.card !== undefined;
    draw();
  }, ENABLE_MS);
}

async function decide(mine: OpenRequest, decision: string): Promise<void> {
  [mine.isSent, mine.problem] = [true, ""];
  article.current!.focus();
  draw();
  try {
    await call(`/approve/${mine.id}/decide`, { decision, reason: message.current!.value });
  } catch (error) {
    mine.isSent = false;
    mine.problem = error instanceof Refusal ? error.message : "The answer may not have arrived.";
  }
  draw();
}

function countdown({ at, choice }: Deadline): string {
  const seconds = Math.max(0, Math.ceil((at - Date.now() - clockOffset) / 1000));
  const left = seconds < 120 ? `${seconds} s` : `${Math.floor(seconds / 60)} min`;
  return `Unless you answer, it is ${choice === "once" ? "approved" : "rejected"} in ${left}.`;
}

/** An ending's first word, such as "Approved", gives its colour. */
function classOf(ending: string | undefined): string {
  return ending?.split(/\W/)[0] ?? "";
}

function AnswerBar({ open }: { open: OpenRequest }): VNode {
  const { id, card, isEnabled, isSent, problem } = open;
  const row = requests.find(isShown);
  const isAskedAgain = !row && requests.some((each) => each.id === id && !each.ending);
  const isOpen = isLive && row && !row.ending && !isSent;
  const waits = !isOpen ? "No longer waiting." : card?.deadline ? countdown(card.deadline) : "Waiting for your answer.";
  return (
    <footer>
      <p id="state" role="status" aria-live={isOpen ? "off" : "polite"} class={classOf(row?.ending)}>
        {(isAskedAgain && "It is asked again: open it with Next.") ||
          row?.ending ||
          problem ||
          (isSent ? "Your answer was sent." : waits)}
      </p>
      <fieldset disabled={!(isOpen && isEnabled)}>
        <input
          ref={message}
          maxLength={4000}
          autocomplete="off"
          aria-label="Message for the agent"
          placeholder={card?.draft ? "Feedback for another round" : "Message for the agent, if you reject"}
          onInput={draw}
        />
        <button id="deny" onClick={() => void decide(open, "deny")}>
          {!card?.draft ? "Reject" : message.current?.value.trim() ? "Send back" : "Keep for later"}
        </button>
        {!card?.draft && (
          <button disabled={!card?.always} onClick={() => void decide(open, "always")}>
            Approve always
          </button>
        )}
        <button id="approve" onClick={() => void decide(open, "approve")}>
          {card?.draft?.approve ?? "Approve once"}
        </button>
      </fieldset>
    </footer>
  );
}

function rowView({ id, title, line, at, ending }: Row): VNode {
  return (
    <button key={id} class="row" aria-current={id === current?.id} onClick={() => void show(id)}>
      <b>{title}</b>
      <time class="dim">{TIME.format(at)}</time>
      {line && <code>{line}</code>}
      {ending && <span class={classOf(ending)}>{ending}</span>}
    </button>
  );
}

function draw(): void {
  const waiting = requests.filter(({ ending }) => isLive && !ending);
  const history = requests.filter(({ ending }) => ending).reverse();
  const isListing = document.body.classList.contains("listing");
  document.title = waiting.length > 0 ? `(${waiting.length}) Assent` : "Assent";
  render(
    <>
      <header>
        <h1>Assent</h1>
        <span id="count" role="status">
          {isLive ? `${waiting.length} waiting` : "Not connected"}
        </span>
        <button id="toggle" aria-controls="queue" aria-expanded={isListing} onClick={() => toggleQueue()}>
          Queue
        </button>
        <button aria-keyshortcuts="n" disabled={!nextRequest()} onClick={() => void show(nextRequest()?.id)}>
          Next <kbd aria-hidden="true">N</kbd>
        </button>
      </header>
      <p id="notice" role="alert">
        {notice || null}
      </p>
      <nav id="queue" aria-label="Requests">
        <h2>Waiting</h2>
        <div id="waiting" role="group" aria-label="Waiting">
          {waiting.map(rowView)}
        </div>
        <h2>History</h2>
        <div id="history" role="group" aria-label="History">
          {history.map(rowView)}
        </div>
      </nav>
      {/* Each request starts at its top, with no message. */}
      <main key={current?.id}>
        <article id="card" ref={article} tabIndex={0} aria-label="Request">
          {current ? current.view : <p class="empty">No request is open.</p>}
        </article>
        {current && <AnswerBar open={current} />}
      </main>
    </>,
    document.body,
  );
}

async function follow(): Promise<void> {
  let wanted = /\/approve\/([\w-]+)$/.exec(location.pathname)?.[1];
  for (let version = ""; ;) {
    try {
      const state = await call<Summary>(`/requests?after=${version}`);
      [version, requests] = [String(state.version), state.requests];
      [isLive, notice, clockOffset] = [true, "", state.now - Date.now()];
      wanted ??= nextRequest()?.id;
      if (!current) void show(wanted);
      draw();
    } catch (error) {
      const needsLink = error instanceof Refusal && error.status === 401;
      [isLive, version] = [false, ""];
      notice = needsLink ? NEEDS_LINK : "Assent cannot be reached. Its run may have ended.";
      draw();
      if (needsLink) return;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

keepToken();
addEventListener("keydown", ({ key, target, ctrlKey, metaKey, altKey, isComposing }) => {
  if (ctrlKey || metaKey || altKey || isComposing) return;
  if (target === message.current) return void (key === "Enter" && decide(current!, "deny"));
  if (key.toLowerCase() === "n") void show(nextRequest()?.id);
  if (key === "Escape") toggleQueue(false);
});
setInterval(draw, 1000);
void follow();
