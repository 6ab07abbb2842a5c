import path from "node:path";
import { bundledScript } from "./bundled-script";

export const REAPER_SCRIPT = bundledScript(path.join(__dirname, "reaper-main.ts"));
