import assert from "node:assert/strict";
import path from "node:path";
import { chromium, type Browser, type BrowserContextOptions, type Page } from "playwright-core";
import { BROWSER_ARGS, locateChromium } from "../../scripts/editor/locate";
import { nobody } from "../../src/approvers/combinations";
import { Run } from "../../src/engine/run";
import { draftRequest } from "../support/draft-request";
import { eventually } from "../support/eventually";
import { useBackend } from "../unit/approvers/contract-bench";
import { DashboardDriver } from "../unit/approvers/dashboard-driver";
import { Cli, DONE, runs, writes } from "../unit/cli/cli";

const DESKTOP = { viewport: { width: 1100, height: 660 } };
const PHONE = { viewport: { width: 360, height: 700 }, isMobile: true, hasTouch: true };
const CART = `exports.cartTotal = (items) => {
  const cents = items.reduce((sum, { price, count }) => sum + price * count, 0);
  return cents;
};
`;
const DISCOUNTED = `const { discounted } = require("./discounts");\n\n${CART}`
  .replace("(items)", "(items, code)")
  .replace("return cents", "return discounted(cents, code)");

describe("the dashboard, in a browser", function () {
  this.timeout(60_000);
  const bench = useBackend("http", DashboardDriver.start);
  let browser: Browser;
  let page: Page;
  let faults: string[];
  before(async () => (browser = await chromium.launch({ executablePath: locateChromium(), args: BROWSER_ARGS })));
  after(() => browser.close());
  afterEach(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });

  const button = (name: string) => page.getByRole("button", { name, exact: true });
  const says = (selector: string, text: string | RegExp) => page.locator(selector, { hasText: text }).first().waitFor();
  const awake = () => page.locator("#approve:enabled").waitFor();

  async function visit(options: BrowserContextOptions = DESKTOP, address?: string) {
    page = await browser.newPage(options);
    faults = [];
    page.on("pageerror", ({ message }) => faults.push(message));
    page.on("console", (line) => /Content.Security|Trusted/i.test(line.text()) && faults.push(line.text()));
    await page.goto(address ?? (await eventually(() => bench.driver.link!.href)));
  }

  it("gives the three answers, and keeps their history", async () => {
    const { write, project } = bench.open();
    const first = write("a.txt");
    await visit();
    await button("Approve once").click();
    assert.equal((await first).status, "done");
    const second = write("b.txt");
    await button("Next").click();
    await page.getByLabel("Message for the agent").fill("Name it c.txt");
    await button("Reject").click();
    assert.match((await second).text, /They said: Name it c\.txt/);
    const third = write("src/c.txt");
    await button("Next").click();
    await says("#card", "Approve always allows editing anything in src/, and saves edit(src/**)");
    await button("Approve always").click();
    await third;
    assert.deepEqual([(await write("src/d.txt")).status, project.has("b.txt")], ["done", false]);
    await says("#history", /Approved always by the dashboard.*Rejected by the dashboard.*Approved by the dashboard/);
    await page.locator("#history .row", { hasText: "b.txt" }).click();
    await says("#state", "Rejected by the dashboard");
    assert.ok(await button("Approve once").isDisabled());
  });

  it("shows a draft's report, and names each answer for what it does", async () => {
    const { backends, live } = bench.open();
    const { approver } = backends.approverFor("run", new Run("run", live).policy, nobody(assert.fail));
    const settled = new AbortController();
    const answer = approver.ask(draftRequest(), settled.signal);
    await visit();
    await says("#card", /The draft is ready.*passed: npm test.*Add a parser.*not written.*dist/);
    await Promise.all([awake(), button("Apply").waitFor(), button("Keep for later").waitFor()]);
    await page.getByLabel("Message for the agent").fill("Add a test");
    await button("Send back").click();
    settled.abort(await answer);
    assert.equal(settled.signal.reason.feedback, "Add a test");
    await says("#state", "Sent back by the dashboard");
  });

  it("works by keyboard alone", async () => {
    const { write } = bench.open();
    const first = write("a.txt");
    await visit();
    await awake();
    const second = write("b.txt");
    await says("#count", "2 waiting");
    await page.keyboard.press("Tab");
    await page.keyboard.type("not now\n");
    assert.match((await first).text, /They said: not now/);
    await page.keyboard.press("n");
    await awake();
    for (const key of ["Tab", "Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    assert.equal((await second).status, "done");
  });

  it("never puts another request's buttons under the pointer", async () => {
    const { write } = bench.open();
    const first = write("a.txt");
    await visit();
    await awake();
    const box = (await button("Approve once").boundingBox())!;
    const second = write("b.txt", "long\n".repeat(500));
    await says("#count", "2 waiting");
    await bench.driver.answer(await bench.shown("a.txt"), "reject");
    await first;
    await says("#state", "Rejected");
    await says("#card pre", "a.txt");
    assert.deepEqual(await button("Approve once").boundingBox(), box);
    await page.mouse.dblclick(box.x + 5, box.y + 5);
    // With the clock held, the next request stays in the moment at which it appears.
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(60_000);
    await page.keyboard.press("n");
    await says("#card pre", "b.txt");
    await page.mouse.click(box.x + 5, box.y + 5);
    await page.clock.resume();
    await button("Reject").click();
    assert.equal((await second).status, "rejected");
  });

  it("shows markup as text, and tells a file's lines from a diff's headings", async () => {
    const { write, project } = bench.open();
    const markup = "<img src=x onerror=alert(1)></script><b>&amp;";
    project.write({ "a&amp;.txt": "-- a/old\nsame\n" });
    void write("a&amp;.txt", `++ b/other\nsame\n${markup}\u202e\n`);
    await visit();
    await awake();
    const texts = (selector: string) => page.locator(selector).allTextContents();
    assert.deepEqual(await texts(".diff .file, .row code"), ["a&amp;.txt", "a&amp;.txt"]);
    assert.deepEqual(await texts(".removed"), ["--- a/old"]);
    assert.deepEqual(await texts(".added"), ["+++ b/other", `+${markup}<U+202E>`]);
    assert.equal(await page.locator("img, #card b").count(), 0);
  });

  it("shows all of a 1 MB diff", async () => {
    void bench.open().write("big.txt", `${"x".repeat(49)}\n`.repeat(20_000));
    await visit();
    await awake();
    assert.equal(await page.locator(".added").count(), 20_000);
  });

  it("drops the token from its address, survives a reload, and shows nothing without the token", async () => {
    const { write } = bench.open();
    void write("a.txt");
    void write("b.txt");
    const { id } = await bench.shown("b.txt");
    const { origin, hash } = bench.driver.link!;
    const address = `${origin}/approve/${id}`;
    await visit(DESKTOP, address);
    await says("#notice", "Open the link");
    assert.equal(await page.locator(".row").count(), 0);
    await page.goto(address + hash);
    await says("#card pre", "b.txt");
    assert.equal(page.url(), address);
    await page.reload();
    await says("#card pre", "b.txt");
  });

  it("keeps its header's parts apart on a small phone", async () => {
    const { write } = bench.open();
    const outcome = write("a.txt");
    await visit({ ...PHONE, viewport: { width: 280, height: 560 } });
    await button("Reject").click();
    await outcome;
    await page.route("**/requests*", (route) => route.abort());
    await page.reload();
    await says("#count", "Not connected");
    const overflows = await page.evaluate(() =>
      [...document.querySelectorAll("header, header > *")]
        .filter((each) => each.scrollWidth > each.clientWidth)
        .map((each) => each.textContent),
    );
    assert.deepEqual(overflows, []);
  });

  it("shows a request that is asked again under its old id as a new one", async () => {
    const { write, stop, backends } = bench.open();
    const outcome = write("a.txt");
    const card = await bench.driver.read(`/approve/${(await bench.shown("a.txt")).id}`);
    await visit();
    await awake();
    stop.abort();
    await outcome;
    await says("#state", "Withdrawn");
    const channel = await backends.channel("http");
    const again = channel.ask({ ...card, title: "Another change" }, new AbortController().signal);
    await says("#state", "It is asked again");
    assert.ok(await button("Approve once").isDisabled());
    await button("Next").click();
    await says("#card", "Another change");
    await button("Approve once").click();
    assert.equal((await again).choice, "once");
  });

  for (const [device, options] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
    for (const colorScheme of ["light", "dark"] as const) {
      it(`fits a ${device}, in ${colorScheme}`, async () => {
        const { write, call, project } = bench.open({ timeout: 600 });
        project.write({ "src/cart.js": CART });
        const earlier = write("src/discounts.js");
        await bench.driver.answer(await bench.shown("discounts.js"), "once");
        await earlier;
        const outcome = write("src/cart.js", DISCOUNTED);
        await bench.shown("cart.js");
        void call("execute_command", { command: "npm test" });
        await visit({ ...options, colorScheme });
        await says("#count", "2 waiting");
        await says("#state", /rejected in 9 min/);
        await awake();
        const folder = process.env.ASSENT_SCREENSHOTS;
        if (folder) await page.screenshot({ path: path.join(folder, `dashboard-${device}-${colorScheme}.png`) });
        const look = await page.evaluate(() => ({
          overflows: [...document.querySelectorAll("html, #card")].some((each) => each.scrollWidth > each.clientWidth),
          colours: [...document.querySelectorAll("body, .added, .removed")].map(
            (each) => getComputedStyle(each).backgroundColor,
          ),
        }));
        assert.deepEqual([look.overflows, new Set(look.colours).size], [false, 3]);
        assert.equal(look.colours[0] === "rgb(255, 255, 255)", colorScheme === "light");
        const { y, height } = (await button("Approve once").boundingBox())!;
        assert.ok(height >= 44 && y + height <= options.viewport.height);
        if (device === "phone") await button("Queue").tap();
        await page.locator("#waiting .row", { hasText: "cart.js" }).click();
        await button("Approve once").click();
        assert.equal((await outcome).status, "done");
      });
    }
  }

  describe("for a daemon run", () => {
    const cli = new Cli();

    it("shows a failed script's exit code and output with its half-done changes", async function () {
      if (process.platform !== "linux") this.skip();
      cli.variables = bench.driver.variables;
      cli.model.script(
        runs(`node -e 'fs.writeFileSync("half.txt", "a"); console.log("no" + " space"); process.exit(4)'`),
        DONE,
      );
      const run = cli.start(["run", "go", "--daemon", "--approval", "http", "--sandbox", "contain"]);
      run.child.stderr.on("data", () => bench.driver.told(run.stderr));
      await visit();
      await says("#card", /\(run \d+.*It failed, with exit code 4\..*It printed:\s+no space.*half.txt/s);
      const folder = process.env.ASSENT_SCREENSHOTS;
      if (folder) await page.screenshot({ path: path.join(folder, "dashboard-failed-script.png") });
      await button("Reject").click();
      assert.deepEqual([await run.code, cli.project.has("half.txt")], [0, false]);
    });

    it("lets the process end while the page is open, and says so", async () => {
      cli.variables = bench.driver.variables;
      cli.model.script(writes("a.txt"), DONE);
      const run = cli.start(["run", "write it", "--daemon", "--approval", "http"]);
      run.child.stderr.on("data", () => bench.driver.told(run.stderr));
      await visit();
      await button("Approve once").click();
      assert.deepEqual([await run.code, cli.project.read("a.txt")], [0, "new\n"]);
      await says("#notice", "cannot be reached");
      assert.ok(!(JSON.stringify(cli.model.requests) + run.stdout).includes(bench.driver.token));
    });
  });
});
