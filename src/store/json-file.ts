import { readFileSync } from "node:fs";
import { hasCode, messageOf } from "../base/errors";

export interface Format<Data> {
  readonly version: number;
  readonly empty: Data;
  /** Whether stored data has the shape of this version. */
  fits(data: Record<string, unknown>): boolean;
}

/** A small versioned JSON file that several windows may change at once. */
export class JsonFile<Data extends object> {
  constructor(
    readonly path: string,
    private readonly format: Format<Data>,
  ) {}

  /** Throws, naming the file, where it cannot be read: it is never replaced by an empty one. */
  read(): Data {
    try {
      const stored = JSON.parse(new TextDecoder().decode(readFileSync(this.path))) as Record<string, unknown>;
      const { version, ...data } = { ...stored };
      if (typeof version === "number" && version !== this.format.version)
        throw new Error(`it has format ${version}; update Assent`);
      if (version !== this.format.version || !this.format.fits(data))
        throw new Error("its content is not what Assent wrote");
      return data as Data;
    } catch (error) {
      if (hasCode(error, "ENOENT")) return this.format.empty;
      const why = error instanceof SyntaxError ? "it is damaged; repair or delete it" : messageOf(error);
      throw new Error(`${this.path} cannot be read: ${why}`, { cause: error });
    }
  }

  async update(change: (data: Data) => Data): Promise<void> {
    const { replaceLocked } = await import("./replace-locked");
    const { version } = this.format;
    await replaceLocked(this.path, () => `${JSON.stringify({ version, ...change(this.read()) }, null, 2)}\n`);
  }
}
