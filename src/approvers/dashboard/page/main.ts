// Follows the queue and sends answers. The open request changes only when the person picks another, and its buttons
// wake a moment later, so a click meant for one request never answers the next.
import type { Deadline } from "../../../gate/deadlines";
import type { Card } from "../../card";
import type { Row, Summary } from "../queue";
import { drawCard } from "./card";
import { byId, element, setText } from "./dom";
import { call, keepToken, Refusal } from "./server";

const WAKE_MS = 600;
const RETRY_MS = 2000;
const NEEDS_LINK = "Open the link that Assent gave you. It changes each time that the dashboard starts.";

interface OpenRequest {
  readonly id: string;
  card?: Card;
  problem?: string;
  isAwake?: boolean;
  isSent?: boolean;
}

const rows = new Map<string, HTMLElement>();
let requests: readonly Row[] = [];
let current: OpenRequest | undefined;
let isLive = false;
let clockOffset = 0;

function toggleQueue(isOpen?: boolean): void {
  byId("toggle").ariaExpanded = String(document.body.classList.toggle("listing", isOpen));
}

function nextRequest(): Row | undefined {
  const at = requests.findIndex(({ id }) => id === current?.id);
  return [...requests.slice(at + 1), ...requests].find(({ id, ending }) => !ending && id !== current?.id);
}

async function show(id: string): Promise<void> {
  const mine: OpenRequest = (current = { id });
  byId("message").value = "";
  byId("card").replaceChildren();
  toggleQueue(false);
  draw();
  try {
    mine.card = await call<Card>(`/approve/${id}`);
  } catch (error) {
    mine.problem = error instanceof Refusal ? error.message : "This request could not be loaded.";
  }
  if (current !== mine) return;
  if (mine.card) byId("card").replaceChildren(...drawCard(mine.card));
  byId("card").scrollTop = 0;
  byId("card").focus();
  draw();
  setTimeout(() => {
    mine.isAwake = mine.card !== undefined;
    drawBar();
  }, WAKE_MS);
}

async function decide(mine: OpenRequest, decision: string): Promise<void> {
  [mine.isSent, mine.problem] = [true, ""];
  byId("card").focus();
  drawBar();
  try {
    await call(`/approve/${mine.id}/decide`, { decision, reason: byId("message").value });
  } catch (error) {
    mine.isSent = false;
    mine.problem = error instanceof Refusal ? error.message : "The answer may not have arrived.";
  }
  drawBar();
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

function drawBar(): void {
  byId("bar").hidden = !current;
  if (!current) return;
  const { id, card, isAwake, isSent, problem } = current;
  const summary = requests.find((each) => each.id === id);
  const isOpen = isLive && summary && !summary.ending && !isSent;
  const waits = !isOpen ? "No longer waiting." : card?.deadline ? countdown(card.deadline) : "Waiting for your answer.";
  byId("state").ariaLive = isOpen ? "off" : "polite";
  byId("state").className = classOf(summary?.ending);
  setText(byId("state"), summary?.ending || problem || (isSent ? "Your answer was sent." : waits));
  byId("answers").disabled = !(isOpen && isAwake);
  byId("always").disabled = !card?.always;
}

function rowOf({ id, title, line, at, ending }: Row): HTMLElement {
  let row = rows.get(id);
  if (!row) {
    const time = element("time", "dim", new Date(at).toLocaleTimeString([], { timeStyle: "short" }));
    row = element("button", "row", element("b", "", title), time, element("code", "", line), element("span"));
    row.onclick = () => show(id);
    rows.set(id, row);
  }
  row.ariaCurrent = String(id === current?.id);
  row.lastElementChild!.className = classOf(ending);
  setText(row.lastElementChild!, ending ?? "");
  return row;
}

/** Rows that stay are left alone, so that they keep the focus. */
function fill(list: Element, entries: readonly Row[]): void {
  const kept: Element[] = entries.map(rowOf);
  for (const row of [...list.children]) if (!kept.includes(row)) row.remove();
  for (const [at, row] of kept.entries()) if (list.children[at] !== row) list.insertBefore(row, list.children.item(at));
}

function draw(): void {
  const waiting = requests.filter(({ ending }) => isLive && !ending);
  for (const id of rows.keys()) if (!requests.some((each) => each.id === id)) rows.delete(id);
  fill(byId("waiting"), waiting);
  fill(byId("history"), requests.filter(({ ending }) => ending).reverse());
  setText(byId("count"), isLive ? `${waiting.length} waiting` : "Not connected");
  document.title = waiting.length > 0 ? `(${waiting.length}) Assent` : "Assent";
  byId("next").disabled = !isLive || !nextRequest();
  drawBar();
}

async function follow(): Promise<void> {
  let wanted = /^\/approve\/([\w-]+)$/.exec(location.pathname)?.[1];
  for (let version = ""; ;) {
    try {
      const state = await call<Summary>(`/requests?after=${version}`);
      [version, requests] = [String(state.version), state.requests];
      [isLive, clockOffset] = [true, state.now - Date.now()];
      setText(byId("notice"), "");
      wanted ??= nextRequest()?.id;
      if (!current && wanted) void show(wanted);
      draw();
    } catch (error) {
      const needsLink = error instanceof Refusal && error.status === 401;
      [isLive, version] = [false, ""];
      setText(byId("notice"), needsLink ? NEEDS_LINK : "Assent cannot be reached. Its run may have ended.");
      draw();
      if (needsLink) return;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

keepToken();
byId("toggle").onclick = () => toggleQueue();
byId("next").onclick = () => show(nextRequest()!.id);
for (const decision of ["approve", "always", "deny"]) byId(decision).onclick = () => decide(current!, decision);
addEventListener("keydown", ({ key, target, ctrlKey, metaKey, altKey, isComposing }) => {
  if (ctrlKey || metaKey || altKey || isComposing) return;
  if (target === byId("message")) return void (key === "Enter" && byId("deny").click());
  if (key.toLowerCase() === "n") byId("next").click();
  if (key === "Escape") toggleQueue(false);
});
setInterval(drawBar, 1000);
void follow();
