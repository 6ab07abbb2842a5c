import path from "node:path";
import { build } from "esbuild";
import { ROOT, scratchFolder } from "../../scripts/project";
import { startEditor, type EditorOptions } from "./editor";
import { eventually, PATIENCE_MS } from "./eventually";
import { Folder } from "./folder";

const MANIFEST = {
  name: "probe",
  publisher: "assent-tests",
  version: "0.0.0",
  engines: { vscode: "^1.105.0" },
  main: "probe.js",
  activationEvents: ["onCommand:probe.run"],
  contributes: {
    commands: [{ command: "probe.run", title: "Run Probe" }],
    languageModelChatProviders: [{ vendor: "stand-in", displayName: "Stand-in" }],
  },
};

/**
 * Evaluates `expression` inside the extension host of a new editor that has Assent, and returns its awaited value
 * through JSON. The expression may `require` TypeScript files by absolute path, and those may import `vscode`.
 */
export async function runInHost<T>(expression: string, options: EditorOptions = {}): Promise<T> {
  const probe = new Folder(scratchFolder());
  probe.write({ "package.json": JSON.stringify(MANIFEST) });
  const contents = `
    const run = () => Promise.resolve()
      .then(() => ${expression})
      .then((value) => ({ value }), (error) => ({ error: error?.stack ?? String(error) }))
      .then((result) => require("node:fs").writeFileSync(${JSON.stringify(probe.path("result.json"))}, JSON.stringify(result)));
    exports.activate = () => require("vscode").commands.registerCommand("probe.run", () => void run());`;
  await build({
    stdin: { contents, resolveDir: ROOT },
    outfile: probe.path(MANIFEST.main),
    bundle: true,
    platform: "node",
    external: ["vscode"],
    define: {
      "process.env.ASSENT_TEST_PATIENCE_MS": JSON.stringify(String(PATIENCE_MS)),
      "process.env.ASSENT_TEST_ROOT": JSON.stringify(ROOT),
    },
    // Mocha loads parts of itself by path.
    plugins: [
      {
        name: "installed-mocha",
        setup: (bundler) =>
          bundler.onResolve({ filter: /^mocha$/ }, () => ({ path: require.resolve("mocha"), external: true })),
      },
    ],
  });
  const editor = await startEditor({ ...options, extension: probe.root });
  try {
    // VS Code asks before one extension may use another's language model.
    const allow = editor.page.locator(".monaco-dialog-box", { hasText: "language model" });
    void allow
      .getByRole("button", { name: "Allow" })
      .click({ timeout: 0 })
      .catch(() => undefined);
    await editor.palette("Run Probe");
    const result = await eventually(
      () => JSON.parse(probe.read("result.json")) as { value: T; error?: string },
      600_000,
    );
    if (result.error) throw new Error(result.error);
    return result.value;
  } finally {
    await editor.screenshot("host");
    await editor.close();
  }
}

export function required(file: string): string {
  return `require(${JSON.stringify(path.resolve(ROOT, file))})`;
}
