#!/usr/bin/env node
import type { HookHost } from "../bridges/hooks/hosts";
import { enableCompileCache } from "./compile-cache";
import { hook, isHookCall } from "./hook";

const args = process.argv.slice(2);
if (isHookCall(args)) hook(args[1] as HookHost, args.slice(2));
else {
  enableCompileCache("command");
  void import("./main").then(({ main }) => main(args));
}
