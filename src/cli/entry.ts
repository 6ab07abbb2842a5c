#!/usr/bin/env node
import type { HookHost } from "../bridges/hooks/hosts";
import { CodeCache } from "./code-cache";
import { hook, isHookCall } from "./hook";
import type * as Main from "./main";

const args = process.argv.slice(2);
const cache = new CodeCache(__dirname, require);
if (isHookCall(args)) hook(args[1] as HookHost, args.slice(2), cache);
else void (cache.load("cli-main.js") as typeof Main).main(args).then(cache.keep);
