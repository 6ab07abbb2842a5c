#!/usr/bin/env node
import { CodeCache } from "./code-cache";
import type * as Main from "./main";

const cache = new CodeCache(__dirname, require);
void (cache.load("cli-main.js") as typeof Main).main(process.argv.slice(2), cache.keep);
