import { RunPolicy } from "../../../src/config/run-policy";
import type { Surface } from "../../../src/config/options";
import type { ToolCall } from "../../../src/policy/effects";
import { Project } from "../project";

type Values = Record<string, unknown>;

/** What each place holds, from the first that is read to the last. */
export interface Places {
  userSettings?: Values;
  user?: string;
  settings?: Values;
  workspace?: string;
  named?: string;
  dotEnv?: string;
  environment?: Record<string, string>;
  flags?: Values;
  surface?: Surface;
  files?: Record<string, string>;
}

export function configured(places: Places = {}) {
  const project = new Project(places.files);
  const { userSettings = {}, user, settings, workspace, named, dotEnv, environment, flags = {}, surface } = places;
  if (user !== undefined) project.home.write({ ".assent/config.yaml": user });
  if (dotEnv !== undefined) project.home.write({ ".assent/.env": dotEnv });
  if (named !== undefined) project.home.write({ "named.yaml": named });
  if (workspace !== undefined) project.write({ ".assent/config.yaml": workspace });
  if (settings) project.settings(settings);
  const open = () =>
    project.policy([project.root], {
      surface: surface ?? "cli",
      environment,
      settings: {
        layers: () => [{ source: "user settings", origin: "user", style: "settings", values: userSettings }],
        overrides: () => [{ source: "flags", origin: "user", values: flags }],
        configFile: named === undefined ? undefined : project.home.path("named.yaml"),
      },
    });
  const policy = open();
  const run = new RunPolicy(policy);
  const check = (call: ToolCall) => run.check(call, policy.mode.current);
  return { project, policy, open, check, decide: (call: ToolCall) => check(call).decision };
}

const ARGUMENTS: Record<string, Values> = {
  execute_command: { command: "npm publish" },
  execute_code: { language: "python", code: "print(1)" },
  read_file: { path: "todo.txt" },
  write_file: { path: "lib/new.js", content: "new\n" },
  edit_file: { path: "todo.txt", old_string: "one", new_string: "1" },
  delete_file: { path: "todo.txt" },
  move_file: { src: "todo.txt", dst: "lib/todo.txt" },
  copy_file: { src: "todo.txt", dst: "lib/todo.txt" },
  web_fetch: { url: "https://example.com/" },
  scrape_page: { url: "https://example.com/" },
  crawl: { url: "https://example.com/" },
};

/** An ordinary call of a tool. */
export const use = (tool: string, args: Values = ARGUMENTS[tool] ?? {}): ToolCall => ({ tool, args });
export const shell = (command: string) => use("execute_command", { command });
