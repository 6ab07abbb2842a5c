import { createRequire } from "node:module";
import type { Project } from "../engine/project";
import type { AssentApi } from "./api";
import type { Editor } from "./place";

/** The library as other extensions get it: on the window's own workspace, rules, mode and prompt. */
export class ForExtensions {
  private editor: Editor | undefined;

  /** `packageEntry` is the path of `dist/index.js`. */
  constructor(private readonly packageEntry: string) {}

  readonly api: AssentApi = Object.freeze<AssentApi>({
    // It returns at once, so it cannot wait for an import; and activation has no time for the checker.
    createChecker: (options) =>
      (createRequire(this.packageEntry)(this.packageEntry) as AssentApi).createChecker(options),
    createAssent: async (options) => {
      const { openLibrary } = await import("./library");
      if (!this.editor) throw new Error("Assent does not run in Restricted Mode.");
      return openLibrary(options, this.editor);
    },
  });

  serve(project: Project): { dispose(): void } {
    const lifetime = new AbortController();
    this.editor = { project, lifetime: lifetime.signal };
    return {
      dispose: () => {
        this.editor = undefined;
        lifetime.abort(new Error("The workspace's folders changed. Call createAssent again."));
      },
    };
  }
}
