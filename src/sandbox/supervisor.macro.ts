import path from "node:path";
import { bundledScript } from "../processes/bundled-script";

export const SUPERVISOR_SCRIPT = bundledScript(path.join(__dirname, "supervisor-main.ts"));
