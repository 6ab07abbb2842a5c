import { installPackage } from "../../scripts/editor/launch";
import { locateEditor, type EditorProgram } from "../../scripts/editor/locate";
import { createProfile } from "../../scripts/editor/profile";
import { packageExtension, stageExtension } from "../../scripts/extension";

/** Made at most once. Processes that this one starts later get the result through `variable`. */
function shared(variable: string, make: () => Promise<string>): () => Promise<string> {
  let made: Promise<string> | undefined;
  const handOn = async () => (process.env[variable] ??= await make());
  return () => (made ??= handOn());
}

let program: Promise<EditorProgram> | undefined;
export const editorProgram = () => (program ??= locateEditor());

/** The extension's folder. Tests only read it. */
export const stagedBuild = shared("ASSENT_TEST_STAGED", stageExtension);

/** An editor's folder of extensions, in which the VSIX was installed. Each editor gets a copy. */
export const installedBuild = shared("ASSENT_TEST_INSTALLED", async () => {
  const profile = createProfile();
  await installPackage(await editorProgram(), profile, await packageExtension(await stagedBuild()));
  return profile.extensions;
});
