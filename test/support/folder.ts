import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";

export type Files = Record<string, string | Uint8Array>;

/** A folder on disk, with paths relative to it. */
export class Folder {
  constructor(readonly root: string) {
    mkdirSync(root, { recursive: true });
  }

  path(file: string): string {
    return path.join(this.root, file);
  }

  write(files: Files): void {
    for (const [file, content] of Object.entries(files)) {
      mkdirSync(path.dirname(this.path(file)), { recursive: true });
      writeFileSync(this.path(file), content);
    }
  }

  read(file: string): string {
    return readFileSync(this.path(file), "utf8");
  }

  has(file: string): boolean {
    return existsSync(this.path(file));
  }
}
