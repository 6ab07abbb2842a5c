import { execFile } from "node:child_process";
import { cp, readFile, writeFile } from "node:fs/promises";
import { statSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { contributes } from "../package.json";
import { bundle } from "./bundle";
import { ROOT, scratchFolder } from "./project";

const MAX_BYTES = 3_500_000;
const SOURCES = ["package.json", "LICENSE", ".vscodeignore", "media"];
const REQUIRED = [
  "package.json",
  "README.md",
  "LICENSE",
  "dist/extension.js",
  "dist/cli.js",
  "dist/index.js",
  "dist/conversation-page.js",
  "dist/conversation-page.css",
  "media/icon.png",
  "media/config.schema.json",
  "media/activity.svg",
  ...contributes.walkthroughs.flatMap(({ steps }) => steps.map(({ media }) => media.markdown ?? media.svg)),
];
const OPTIONAL = /^(CHANGELOG\.md|dist\/[\w-]+\.js|media\/sample\/([\w-]+\/)?[\w.-]+\.(js|json|md))$/;

/** The editor drops relative links and images from an extension's pages, even to packaged files. Each names its file. */
export function withoutRelativeLinks(markdown: string): string {
  return markdown.replace(/!?\[([^\][]*)\]\((?!\w+:\/\/|#)([^)#]+)[^)]*\)/g, "$1 (`$2`)");
}

/** Builds the extension in a scratch folder, so that runs side by side do not share dist/. */
export async function stageExtension(): Promise<string> {
  const folder = scratchFolder();
  for (const name of SOURCES) {
    await cp(path.join(ROOT, name), path.join(folder, name), { recursive: true });
  }
  await cp(path.join(ROOT, "media/extension-page.md"), path.join(folder, "README.md"));
  const changelog = await readFile(path.join(ROOT, "CHANGELOG.md"), "utf8");
  await writeFile(path.join(folder, "CHANGELOG.md"), withoutRelativeLinks(changelog));
  await bundle(path.join(folder, "dist"));
  return folder;
}

function packageProblems(files: readonly string[], bytes: number): string[] {
  return [
    ...REQUIRED.filter((file) => !files.includes(file)).map((file) => `${file} is missing`),
    ...files.filter((file) => !REQUIRED.includes(file) && !OPTIONAL.test(file)).map((file) => `${file} is unexpected`),
    ...(bytes > MAX_BYTES ? [`its ${bytes} bytes are over the limit of ${MAX_BYTES}`] : []),
  ];
}

/** Packages a staged extension and checks the result. Returns the path of the VSIX, in a scratch folder. */
export async function packageExtension(staged: string): Promise<string> {
  const vsce = await import("@vscode/vsce");
  const packagePath = path.join(scratchFolder(), "assent.vsix");
  // As a program, because the library prints a listing of every package. It refuses a page with a relative link.
  const options = ["--no-dependencies", "--allow-missing-repository"];
  const args = [require.resolve("@vscode/vsce/vsce"), "package", ...options, "--out", packagePath];
  await promisify(execFile)(process.execPath, args, { cwd: staged });
  const files = await vsce.listFiles({ cwd: staged, packageManager: vsce.PackageManager.None });
  const problems = packageProblems(files, statSync(packagePath).size);
  if (problems.length > 0) throw new Error(`The package is wrong: ${problems.join("; ")}.`);
  return packagePath;
}
