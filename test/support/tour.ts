import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { ROOT } from "../../scripts/project";
import type { Files } from "./folder";

const SAMPLE = path.join(ROOT, "media/sample");

export function sampleFiles(): Files {
  const files = readdirSync(SAMPLE, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => path.join(parentPath, name));
  return Object.fromEntries(files.map((file) => [path.relative(SAMPLE, file), readFileSync(file, "utf8")]));
}
