/**
 * Runs in the browser: follows the queue and sends answers. The open request changes only when the person picks
 * another, and its buttons wake a moment later, so a click meant for one request never answers the next.
 */
export const QUEUE_SCRIPT = String.raw`
const WAKE_MS = 600;
const RETRY_MS = 2000;
const byId = (id) => document.getElementById(id);
const rows = new Map();
let requests = [];
let wanted = /^\/approve\/([\w-]+)$/.exec(location.pathname)?.[1];
let current;
let isLive = false;
let clockOffset = 0;

// Unlike a cookie, this storage is not shared with other ports of the same host.
if (location.hash) sessionStorage.setItem("token", location.hash.slice(1));
history.replaceState(null, "", location.pathname);
addEventListener("hashchange", () => location.reload());

async function call(path, body) {
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: { authorization: "Bearer " + sessionStorage.getItem("token"), "content-type": "application/json" },
    body: body && JSON.stringify(body),
    // Under no-referrer, some browsers send a null Origin.
    referrerPolicy: "same-origin",
  });
  const reply = await response.json();
  if (!response.ok) throw Object.assign(new Error(reply.error), { status: response.status });
  return reply;
}

function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function toggleQueue(isOpen) {
  byId("toggle").ariaExpanded = String(document.body.classList.toggle("listing", isOpen));
}

const nextRequest = () => {
  const at = requests.findIndex(({ id }) => id === current?.id);
  return [...requests.slice(at + 1), ...requests].find(({ id, ending }) => !ending && id !== current?.id);
};

async function show(id) {
  const mine = (current = { id });
  byId("message").value = "";
  byId("card").replaceChildren();
  toggleQueue(false);
  draw();
  try {
    mine.card = await call("/approve/" + id);
  } catch (error) {
    mine.problem = error.status ? error.message : "This request could not be loaded.";
  }
  if (current !== mine) return;
  if (mine.card) byId("card").replaceChildren(...drawCard(mine.card));
  byId("card").scrollTop = 0;
  byId("card").focus();
  draw();
  setTimeout(() => ((mine.isAwake = Boolean(mine.card)), drawBar()), WAKE_MS);
}

async function decide(decision) {
  const mine = current;
  Object.assign(mine, { isSent: true, problem: "" });
  byId("card").focus();
  drawBar();
  try {
    await call("/approve/" + mine.id + "/decide", { decision, reason: byId("message").value });
  } catch (error) {
    Object.assign(mine, { isSent: false, problem: error.status ? error.message : "The answer may not have arrived." });
  }
  drawBar();
}

function countdown({ at, choice }) {
  const seconds = Math.max(0, Math.ceil((at - Date.now() - clockOffset) / 1000));
  const left = seconds < 120 ? seconds + " s" : Math.floor(seconds / 60) + " min";
  return "Unless you answer, it is " + (choice === "once" ? "approved" : "rejected") + " in " + left + ".";
}

function drawBar() {
  byId("bar").hidden = !current;
  if (!current) return;
  const { id, card, isAwake, isSent, problem } = current;
  const summary = requests.find((each) => each.id === id);
  const isOpen = isLive && summary && !summary.ending && !isSent;
  const waits = !isOpen ? "No longer waiting." : card?.deadline ? countdown(card.deadline) : "Waiting for your answer.";
  byId("state").ariaLive = isOpen ? "off" : "polite";
  byId("state").className = summary?.ending?.split(/\W/)[0] ?? "";
  setText(byId("state"), summary?.ending || problem || (isSent ? "Your answer was sent." : waits));
  byId("answers").disabled = !(isOpen && isAwake);
  byId("always").disabled = !card?.always;
}

function rowOf({ id, title, line, at, ending }) {
  if (!rows.has(id)) {
    const time = element("time", "dim", new Date(at).toLocaleTimeString([], { timeStyle: "short" }));
    rows.set(id, element("button", "row", element("b", "", title), time, element("code", "", line), element("span")));
    rows.get(id).onclick = () => show(id);
  }
  const row = rows.get(id);
  row.ariaCurrent = String(id === current?.id);
  row.lastChild.className = ending?.split(/\W/)[0] ?? "";
  setText(row.lastChild, ending ?? "");
  return row;
}

// Rows that stay are left alone, so that they keep the focus.
function fill(list, entries) {
  const kept = entries.map(rowOf);
  for (const row of [...list.children]) if (!kept.includes(row)) row.remove();
  for (const [at, row] of kept.entries()) if (list.children[at] !== row) list.insertBefore(row, list.children[at]);
}

function draw() {
  const waiting = requests.filter(({ ending }) => isLive && !ending);
  for (const id of rows.keys()) if (!requests.some((each) => each.id === id)) rows.delete(id);
  fill(byId("waiting"), waiting);
  fill(byId("history"), requests.filter(({ ending }) => ending).reverse());
  setText(byId("count"), isLive ? waiting.length + " waiting" : "Not connected");
  document.title = waiting.length > 0 ? "(" + waiting.length + ") Assent" : "Assent";
  byId("next").disabled = !isLive || !nextRequest();
  drawBar();
}

byId("toggle").onclick = () => toggleQueue();
byId("next").onclick = () => show(nextRequest().id);
for (const decision of ["approve", "always", "deny"]) byId(decision).onclick = () => decide(decision);
addEventListener("keydown", ({ key, target, ctrlKey, metaKey, altKey, isComposing }) => {
  if (ctrlKey || metaKey || altKey || isComposing) return;
  if (target === byId("message")) return void (key === "Enter" && byId("deny").click());
  if (key.toLowerCase() === "n") byId("next").click();
  if (key === "Escape") toggleQueue(false);
});
setInterval(drawBar, 1000);

for (let version = ""; ; ) {
  try {
    const state = await call("/requests?after=" + version);
    ({ version, requests } = state);
    [isLive, clockOffset] = [true, state.now - Date.now()];
    setText(byId("notice"), "");
    wanted ??= nextRequest()?.id;
    if (!current && wanted) show(wanted);
    draw();
  } catch ({ status }) {
    [isLive, version] = [false, ""];
    const needsLink = "Open the link that Assent gave you. It changes each time that the dashboard starts.";
    setText(byId("notice"), status === 401 ? needsLink : "Assent cannot be reached. Its run may have ended.");
    draw();
    if (status === 401) break;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
`;
