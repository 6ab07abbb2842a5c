import { writeFileSync } from "node:fs";
import path from "node:path";
import { familiesPage } from "../src/shell/families";
import { ROOT } from "./project";

writeFileSync(path.join(ROOT, "docs/families.md"), familiesPage());
