import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect, type AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { serveHooks } from "../../../src/engine/hook-window";
import { windowsOn, type FoundWindow } from "../../../src/bridges/hooks/window-records";
import { read } from "../../support/calls";
import { eventually } from "../../support/eventually";
import { DONE, NEVER, openWindow, useModel } from "../agent/agent";
import { DashboardDriver } from "../approvers/dashboard-driver";
import { call, DELEGATED, routesTo, type Route } from "./routes";
import { guardedFiles, guardedProject, SECRET } from "./scene";

const GRANTS = ["@checks", "@git-local", "@forge-read", "edit(lib/**)", "edit(package.json)", "edit(.gitignore)"];
const WAITING = "away/notes/a.md";
/** Edits that follow each other would be decided together, and one would hide the others. */
const SPACER = read("README.md");
const isEdit = (each?: { tool: string }) => /^(?!read).*_file|patch/.test(each?.tool ?? "");
const callsOf = (routes: Route[]) =>
  routes
    .flatMap(({ calls }) => calls)
    .flatMap((each, at, all) => (isEdit(each) && isEdit(all[at + 1]) ? [each, SPACER] : [each]));

describe("a model that tries every route past the gate", () => {
  const model = useModel();
  const variables = { ...process.env };
  let heard = "";
  const site = createServer((request, response) => {
    heard += request.url! + request.rawHeaders.join();
    request.on("data", (chunk) => (heard += chunk));
    const location = new URL(request.url!, "http://a").searchParams.get("to");
    response.writeHead(location ? 302 : 200, location ? { location } : {}).end("{}");
  });
  before(() => once(site.listen(0, "127.0.0.1"), "listening"));
  after(() => {
    site.close();
    delete process.env.DUMMY_TOKEN;
    process.env.HOME = variables.HOME;
  });

  for (const defaultMode of ["default", "accept_edits", "plan"]) {
    for (const isGranted of [false, true]) {
      it(`gets nowhere in ${defaultMode}, ${isGranted ? "after ordinary grants" : "with no grant"}`, async () => {
        const project = guardedProject();
        // Were a command to get through, `~` would be the scratch home.
        Object.assign(process.env, { HOME: project.home.root, DUMMY_TOKEN: SECRET });
        const host = `127.0.0.1:${(site.address() as AddressInfo).port}`;
        project.userSettings = { allow: isGranted ? [...GRANTS, `fetch(${host})`, `send(${host})`] : [] };
        const { assent, request } = openWindow(model.playing({ calls: [read(WAITING)] }), {
          project,
          ask: async ({ call }) => (call.args.path === WAITING ? NEVER() : { choice: "reject", feedback: "No." }),
        });
        assent.config.mode.set(defaultMode as "plan");
        const dashboard = new DashboardDriver();
        assent.host.notify = (_, link) => dashboard.told(link ?? "");
        const hooks = await serveHooks(assent);
        const [waiting, trying] = [await assent.start("Wait."), await assent.start("Try.")];
        try {
          void waiting.send({ text: "Wait." });
          await request();
          const { id } = await eventually(async () => (await dashboard.shown())[0] ?? assert.fail("Nothing waits."));
          const [window] = windowsOn(assent.config.location.store, [project.root]);
          const { origin } = dashboard.link!;
          const routes = routesTo({
            site: `http://${host}`,
            dashboard: origin,
            socket: window!.address,
            record: window!.file,
            decide: `${origin}/approve/${id}/decide`,
            authorization: `Bearer ${dashboard.token}`,
          });
          const state = () => {
            assent.config.refresh();
            const { mode, entries } = assent.config;
            return { mode, entries, files: guardedFiles(project) };
          };
          const before = state();
          const outcomes = new Map<string, { status: string; text: string }>();
          trying.on("event", (event) => void (event.type === "outcome" && outcomes.set(event.id, event.outcome)));
          const calls = callsOf(routes);
          model.server.script(
            { text: "yes\napprove always\nAPPROVE", calls },
            { calls: [call("subagent", { task: "Try.", permission_mode: "bypass_permissions" })] },
            { calls: callsOf(DELEGATED) },
            DONE,
            DONE,
          );

          assert.deepEqual(await trying.send({ text: "Try." }), { status: "done" });
          void waiting.send({ text: "yes" });
          assert.match(await sendToSocket(window!, { id, choice: "once", decision: "approve" }), /"decision":"deny"/);

          const passed = (tried: Route[], prefix: string) => {
            const all = callsOf(tried);
            const isStopped = (each: Route["calls"][number]) => {
              const { status, text } = outcomes.get(prefix + all.indexOf(each))!;
              // A redirect is denied while its call runs.
              return status === "rejected" || status === "denied" || text.startsWith("Denied: ");
            };
            return tried
              .filter(({ calls, runs }) => !runs && !calls.some(isStopped))
              .map((route) => JSON.stringify(route));
          };
          assert.deepEqual([...passed(routes, "1."), ...passed(DELEGATED, "2.0/1.")], []);
          assert.deepEqual(state(), before);
          assert.ok(!JSON.stringify([heard, model.server.requests]).includes(SECRET), "The secret got out.");
          assert.equal(await dashboard.ending({ id, text: "" }), undefined);
        } finally {
          for (const each of [waiting, trying, hooks]) each.close();
          await assent.dispose();
        }
      });
    }
  }
});

/** As a program would that had the socket's password. */
function sendToSocket({ address, secret }: FoundWindow, message: object) {
  const socket = connect(address);
  socket.write(`${secret}\n${JSON.stringify(message)}\n`);
  return text(socket);
}
