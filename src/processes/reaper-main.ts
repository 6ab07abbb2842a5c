// A program of its own. Its input ends when Assent does, and the last line names what must end too.
import { createInterface } from "node:readline";
import { killOrphans, type Orphans } from "./process-tree";
import { shellFor } from "./shells";

let last = "";
createInterface(process.stdin)
  .on("line", (line) => (last = line))
  .on("close", () => last && void killOrphans(JSON.parse(last) as Orphans, shellFor(process.platform)));
