import { locateEditor } from "../../scripts/editor/locate";
import { packageExtension, stageExtension } from "../../scripts/extension";

function memoized<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => (made ??= make());
}

// Each is made at most once per test process.
export const editorProgram = memoized(locateEditor);
export const stagedBuild = memoized(stageExtension);
export const packagedBuild = memoized(async () => packageExtension(await stagedBuild()));
