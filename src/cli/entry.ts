#!/usr/bin/env node
import path from "node:path";
import { loadCached } from "./code-cache";
import type * as Main from "./main";

const { exports, keep } = loadCached<typeof Main>(path.join(__dirname, "cli-main.js"), require);
void exports.main(process.argv.slice(2), keep);
