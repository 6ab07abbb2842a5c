import { readFile } from "node:fs/promises";
import path from "node:path";
import { chromium } from "playwright-core";
import { BROWSER_ARGS, locateChromium } from "./editor/locate";
import { ROOT, runScript } from "./project";

// Draws media/icon.png from media/icon.svg, as an extension's icon may not be an SVG.
runScript(async () => {
  const browser = await chromium.launch({ executablePath: locateChromium(), args: BROWSER_ARGS });
  const page = await browser.newPage();
  await page.setContent(await readFile(path.join(ROOT, "media/icon.svg"), "utf8"));
  await page.locator("svg").screenshot({ path: path.join(ROOT, "media/icon.png"), omitBackground: true });
  await browser.close();
});
