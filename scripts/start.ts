import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { cp } from "node:fs/promises";
import path from "node:path";
import { installPackage, startCodeServer } from "./editor/launch";
import { locateEditor } from "./editor/locate";
import { createProfile, DESKTOP_ARGS } from "./editor/profile";
import { packageExtension, stageExtension } from "./extension";
import { ROOT, runScript } from "./project";

runScript(async () => {
  const program = await locateEditor();
  const password = randomBytes(12).toString("base64url");
  const profile = createProfile({ "diffEditor.wordWrap": "on" }, { ASSENT_TOUR: "1", PASSWORD: password });
  const sample = path.join(profile.folder, "sample");
  await cp(path.join(ROOT, "media/sample"), sample, { recursive: true });
  await installPackage(program, profile, await packageExtension(await stageExtension()));
  const args = ["--disable-workspace-trust", sample];

  if (program.kind === "desktop") {
    const editor = spawn(program.executable, [...DESKTOP_ARGS, ...profile.args, ...args], {
      env: profile.env,
      stdio: ["ignore", "ignore", "inherit"],
    });
    process.prependOnceListener("exit", () => editor.kill());
    console.log("\nVS Code is opening on a scratch copy of the sample. Quit it, or press Ctrl-C, to remove the copy.");
    await once(editor, "exit");
    if (editor.exitCode !== 0) throw new Error("VS Code failed. To use a browser, set ASSENT_EDITOR=code-server.");
  } else {
    const server = await startCodeServer(program, profile, ["--auth", "password", ...args]);
    console.log(`\nOpen      http://${server.address}/\nPassword  ${password}`);
    console.log("\nPress Ctrl-C to stop, and to remove the scratch copy of the sample.");
    await server.ended;
    throw new Error("code-server stopped by itself.");
  }
});
