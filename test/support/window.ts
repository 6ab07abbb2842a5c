import { pathToFileURL } from "node:url";
import { _electron, chromium, type Page } from "playwright-core";
import { startCodeServer } from "../../scripts/editor/launch";
import { BROWSER_ARGS, locateChromium, type EditorProgram } from "../../scripts/editor/locate";
import { DESKTOP_ARGS, type Profile } from "../../scripts/editor/profile";

export interface WindowOptions {
  /** A folder or a .code-workspace file. */
  readonly target: string;
  /** The folder of an extension to load without installing it. A browser window takes only one. */
  readonly extension?: string;
  /** Leaves workspace trust on, so that the window opens in Restricted Mode. */
  readonly restricted?: boolean;
}

export interface EditorWindow {
  readonly page: Page;
  close(): Promise<void>;
}

const VIEWPORT = { width: 1280, height: 760 };

export async function openWindow(
  program: EditorProgram,
  profile: Profile,
  options: WindowOptions,
): Promise<EditorWindow> {
  const extensions = options.extension ? [options.extension] : [];
  const trust = options.restricted ? [] : ["--disable-workspace-trust"];
  if (program.kind === "desktop") {
    const development = extensions.map((folder) => `--extensionDevelopmentPath=${folder}`);
    const app = await _electron.launch({
      executablePath: program.executable,
      args: ["--no-sandbox", ...DESKTOP_ARGS, ...profile.args, ...trust, ...development, options.target],
      env: profile.env,
    });
    // Closing would wait on a question about unsaved files.
    const close = async () => {
      const closed = app.waitForEvent("close");
      await app.evaluate(({ app }) => void setImmediate(() => app.exit()));
      await closed;
    };
    return { page: await app.firstWindow(), close };
  }

  const executablePath = locateChromium();
  const [server, browser] = await Promise.all([
    startCodeServer(program, profile, ["--auth", "none", ...trust]),
    chromium.launch({ executablePath, args: BROWSER_ARGS }),
  ]);
  const close = async () => {
    await browser.close();
    await server.stop();
  };
  try {
    const page = await browser.newPage({ viewport: VIEWPORT, permissions: ["clipboard-read", "clipboard-write"] });
    page.on("dialog", (dialog) => void dialog.accept());
    const payload = extensions.map((folder) => [
      "extensionDevelopmentPath",
      `vscode-remote://${server.address}${pathToFileURL(folder).pathname}`,
    ]);
    const query = new URLSearchParams({
      [options.target.endsWith(".code-workspace") ? "workspace" : "folder"]: options.target,
      payload: JSON.stringify(payload),
    });
    await page.goto(`http://${server.address}/?${query}`, { timeout: 120_000 });
    return { page, close };
  } catch (error) {
    await close();
    throw error;
  }
}
