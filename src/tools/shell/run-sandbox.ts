import path from "node:path";
import { Sandbox, type SandboxOptions } from "../../sandbox/sandbox";
import type { Documents } from "../../workspace/documents";
import { Layers } from "../../workspace/overlay/layers";

/** A run's sandbox with the output that it holds. It is set up on first use, and again after it was discarded. */
export class RunSandbox {
  private opened: { readonly sandbox: Sandbox; readonly layers: Layers } | undefined;

  constructor(private readonly options: SandboxOptions & { readonly documents: Documents }) {}

  open(): { readonly sandbox: Sandbox; readonly layers: Layers } {
    if (this.opened) return this.opened;
    const { roots, documents } = this.options;
    const sandbox = new Sandbox(this.options);
    const layers = new Layers({ roots, folder: path.join(sandbox.scratch, "layers"), documents });
    return (this.opened = { sandbox, layers });
  }

  hasOutputAt(file: string): boolean {
    return this.opened?.layers.hasOutputAt(file) ?? false;
  }

  discard(): void {
    const { opened } = this;
    this.opened = undefined;
    // What cannot be removed now is swept by a later process.
    if (opened) void Promise.allSettled([opened.layers.dispose()]).then(() => opened.sandbox.dispose().catch(() => {}));
  }
}
