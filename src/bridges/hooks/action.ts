import { existsSync } from "node:fs";
import path from "node:path";
import type { OutsideChange } from "../proposals";
import { followLinks } from "../../workspace/file-state";
import { nativePath } from "../../paths/platform";
import type { Effect, ToolCall } from "../../policy/effects";
import { toolRisk } from "../../policy/risk";
import { quoteForPowerShell, quoteWord } from "../../policy/words";
import { toolName } from "../../tools/mcp/naming";
import type { Fields, HookCall } from "./wire";
import { orUndefined } from "../../base/errors";

/** The names that the checker takes for our own tools, whose arguments another's tool does not share. */
const OURS =
  /^((read|write|edit|delete|copy|move)_file|list_files|apply_patch|web_fetch|scrape_page|execute_(code|command))$/i;

export interface Machine {
  readonly home: string;
  readonly platform: NodeJS.Platform;
}

export interface Proposed extends OutsideChange {
  /** The input with which the host writes exactly this text. Throws where there is none. */
  readonly inputFor: (text: string) => Fields;
}

/** A host's call in the terms of our own tools. */
export interface HostAction {
  readonly calls: readonly ToolCall[];
  /** The host's own business, such as its bookkeeping, which only a rule that restricts it stops. */
  readonly isHostsOwn?: boolean;
  /** Throws where it cannot be told what the host would write. */
  propose?(): readonly Proposed[];
  /** Whether the host will do just what these effects say. It will, where this is left out. */
  isAsAnalysed?(effects: readonly Effect[]): boolean;
}

export type Mapper = (args: Arguments) => HostAction;

/** A call's input. Each reader throws where the argument is not of its type. */
export class Arguments {
  constructor(
    readonly call: HookCall,
    readonly machine: Machine,
    readonly input: Fields = call.input,
  ) {}

  with(input: Fields): Arguments {
    return new Arguments(this.call, this.machine, input);
  }

  text(name: string, fallback?: string): string {
    const value = this.input[name] ?? fallback;
    if (typeof value !== "string") throw new Error(`The argument ${name} of ${this.call.tool} is not text.`);
    return value;
  }

  texts(name: string): string[] {
    const values = [this.input[name] ?? []].flat();
    return values.map((value) => this.with({ [name]: value }).text(name));
  }

  /** Hosts take "true" for true. */
  flag(name: string): boolean {
    return this.input[name] === true || this.input[name] === "true";
  }

  path(name: string, fallback?: string): string {
    return this.resolve(this.text(name, fallback));
  }

  /** The path that the host opens. Each tidies a model's spelling in its own way. */
  resolve(spelled: string): string {
    const { host, cwd } = this.call;
    if (host === "claude") return nativePath(spelled.trim(), cwd, this.machine.home, this.machine.platform);
    if (host !== "gemini") return path.resolve(cwd, spelled);
    const clean = spelled.replaceAll("\0", "");
    const isMention = /^@./.test(clean) && !existsSync(path.resolve(cwd, clean.split(/[/\\]/)[0]!));
    const file = path.resolve(cwd, isMention ? clean.replace(/^@[/\\]*/, "") : clean);
    return path.resolve(orUndefined(() => decodeURIComponent(file)) ?? file);
  }
}

export function calling(tool: string, args: Fields): HostAction {
  return { calls: [{ tool, args }] };
}

export const bookkeeping: Mapper = ({ call: { host, tool, input } }) => ({
  calls: [{ tool: toolName(host, tool), args: input, traits: { harmless: true } }],
  isHostsOwn: true,
});

/** The query goes to the host's own vendor, which has the whole conversation already. */
export const webSearch: Mapper = ({ input }) => ({
  calls: [{ tool: "web_search", args: input, traits: { risk: "medium" } }],
});

export function appTool(app: string, tool: string, args: Fields): HostAction {
  const name = toolName(app, tool);
  const traits = { app, risk: toolRisk(tool.toLowerCase()) };
  return { calls: [{ tool: OURS.test(name) ? `mcp_${name}` : name, args, traits }] };
}

/** Where the tool is named `mcp__SERVER__TOOL`. */
export function mcpTool({ tool, input }: HookCall): HostAction | undefined {
  const [, server, name] = /^mcp__(.+?)__(.+)$/.exec(tool) ?? [];
  return server && name ? appTool(server, name, input) : undefined;
}

export function mapperIn(tools: Readonly<Record<string, Mapper>>, tool: string): Mapper {
  return Object.hasOwn(tools, tool) ? tools[tool]! : ({ call }) => appTool(call.host, tool, call.input);
}

/** Whether the file really lies below the folder, at a path that fits. */
export function liesAt(file: string, folder: string, pattern: RegExp): boolean {
  return pattern.test(path.relative(followLinks(folder), followLinks(file)).replaceAll(path.sep, "/"));
}

/** These words as a line of the shell that the checker reads on this platform. */
export function lineOf([program, ...words]: readonly string[], { platform }: Machine): string {
  return [program, ...words.map(platform === "win32" ? quoteForPowerShell : quoteWord)].join(" ");
}

/** A host's search opens secret files too, so it is judged as the ripgrep line that opens the same files. */
export function searching(args: Arguments, folder: string, options: readonly string[], pattern?: string): ToolCall {
  const command = lineOf(["rg", "--hidden", ...options, "-e", pattern || ".", folder], args.machine);
  return {
    tool: "grep",
    args: { pattern, path: folder },
    actsAs: () => ({ tool: "execute_command", args: { command, cwd: args.call.cwd } }),
  };
}

/** The folder that a glob cannot leave. */
export function baseOf(args: Arguments, folder: string, glob: string): string {
  const names = glob.split(/[/\\]/);
  const wild = names.findIndex((name) => /[*?[{(]/.test(name));
  const root = path.parse(folder).root;
  if (wild >= 0 && /\.\.|[{,]\//.test(names.slice(wild).join("/"))) return root;
  const fixed = wild < 0 ? glob : [...names.slice(0, wild), ""].join("/");
  return nativePath(fixed, folder, args.machine.home, args.machine.platform);
}
