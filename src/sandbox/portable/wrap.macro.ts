import path from "node:path";
import { bundledScript } from "../../processes/bundled-script";

export const WRAP_SCRIPT = bundledScript(path.join(__dirname, "wrap-main.ts"));
