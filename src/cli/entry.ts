#!/usr/bin/env node
import { mkdirSync } from "node:fs";
import Module from "node:module";
import path from "node:path";
import type { HookHost } from "../bridges/hooks/hosts";
import { storeHome } from "../store/locations";
import { hook, isHookCall } from "./hook";

// Node 20 has no such cache. It is code, so it lives in the private store, where no agent writes unasked.
if ("enableCompileCache" in Module) {
  try {
    const folder = path.join(storeHome(), "cache");
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    (Module.enableCompileCache as (folder: string) => unknown)(folder);
  } catch {
    // Without it all works, only slower.
  }
}

const args = process.argv.slice(2);
if (isHookCall(args)) hook(args[1] as HookHost, args.slice(2));
else void import("./main").then(({ main }) => main(args));
