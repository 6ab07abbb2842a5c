import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { downloadAndUnzipVSCode } from "@vscode/test-electron";
import { installPackages, onPath } from "../system-packages";

export type EditorProgram =
  | { readonly kind: "desktop"; readonly executable: string }
  | { readonly kind: "code-server"; readonly executable: string; readonly args: readonly string[] };

// code-server 4.N is VS Code 1.N.
const RELEASE = 114;
const CACHE = path.join(os.homedir(), ".cache", "assent");
const CODE_SERVER = path.join(CACHE, "code-server");
const BROWSERS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";
const WINDOWS_CHROME = "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe";
const WHAT_TO_INSTALL =
  `No editor to run. Either use a desktop that can download VS Code, or put code-server 4.${RELEASE} ` +
  "(or micromamba, which will install it) on the PATH.";

function install(program: string, ...args: string[]): void {
  if (!onPath(program)) return;
  console.log(`Running ${program} ${args.join(" ")}`);
  spawnSync(program, args, { stdio: ["ignore", "ignore", "inherit"] });
}

/**
 * On macOS the program has been "Code" since VS Code 1.110, and 1.131 dropped the link "Electron".
 * test-electron knows that only from 3.1, which needs Node 22.
 */
export function desktopExecutable(reported: string): string {
  return reported.replace(/(?<=\/Contents\/MacOS\/)Electron$/, "Code");
}

async function desktop(): Promise<EditorProgram> {
  const executable = await downloadAndUnzipVSCode({ version: `1.${RELEASE}.0`, cachePath: CACHE });
  return { kind: "desktop", executable: desktopExecutable(executable) };
}

function codeServer(): EditorProgram {
  const entry = path.join(CODE_SERVER, "share/code-server/out/node/entry.js");
  if (!existsSync(entry)) {
    const channel = ["--override-channels", "-c", "conda-forge"];
    install("micromamba", "create", "-y", "-p", CODE_SERVER, ...channel, `code-server=4.${RELEASE}`);
  }
  // The package's own launcher splits arguments at spaces and runs whichever Node is on the PATH.
  if (existsSync(entry)) return { kind: "code-server", executable: path.join(CODE_SERVER, "bin/node"), args: [entry] };
  const executable = onPath("code-server");
  if (!executable) throw new Error(WHAT_TO_INSTALL);
  return { kind: "code-server", executable, args: [] };
}

/** Desktop VS Code where there is a screen and it can be had, else code-server. ASSENT_EDITOR chooses outright. */
export async function locateEditor(): Promise<EditorProgram> {
  const { ASSENT_EDITOR: chosen, DISPLAY, WAYLAND_DISPLAY } = process.env;
  if (chosen === "desktop") return desktop();
  if (chosen === "code-server") return codeServer();
  if (chosen) throw new Error(`ASSENT_EDITOR must be "desktop" or "code-server", not "${chosen}".`);
  if (process.platform === "linux" && !DISPLAY && !WAYLAND_DISPLAY) return codeServer();
  return desktop().catch((error: unknown) => {
    console.log(`Using code-server, as VS Code could not be downloaded: ${String(error)}`);
    return codeServer();
  });
}

/** They keep the browser off the network. */
export const BROWSER_ARGS = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

export const findChromium = (): string | undefined =>
  [...BROWSERS, MAC_CHROME, WINDOWS_CHROME].map(onPath).find(Boolean);

/** The browser in which tests open code-server. */
export function locateChromium(): string {
  if (!findChromium() && process.platform === "linux") installPackages(["chromium"]);
  const found = findChromium();
  if (!found) throw new Error("The tests need Chromium or Google Chrome.");
  return found;
}
