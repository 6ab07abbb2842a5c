import assert from "node:assert/strict";
import { parseSkill } from "../../../src/agent/skills";
import { HostSettings } from "../../../src/bridges/hooks/install-settings";
import { cellsOf, outputsOf, withCells } from "../../../src/workspace/notebook";
import { withEntry } from "../../../src/config/edit-entry";
import { withRules } from "../../../src/config/edit-settings";
import { entriesOf } from "../../../src/config/entries";
import { parseFile } from "../../../src/config/files";
import { lintFile } from "../../../src/config/lint/file";
import { parseVariables, variablesLayer } from "../../../src/config/variables";
import { parseRule } from "../../../src/policy/rule";
import { claude, terminal, vscode } from "../config/import/converting";
import { Project } from "../project";
import { assertClear, orRefused, spaced, type Target } from "./inputs";

export const JSON_TOKENS = spaced('{ } [ ] " \\\\ \\n : , {"a": "a", null . /');
const YAML_TOKENS = [
  "- ",
  ": ",
  "? ",
  "\n  ",
  "\n- a",
  "&a ",
  "*a",
  "<<: ",
  "---\n",
  ...spaced("[ ] { } , ' \" # | ! ( )"),
];
const project = new Project();

/** It loads or names its file; and taking a rule out changes nothing else. */
function configuring(file: string) {
  const place = { file, source: file, origin: "workspace" } as const;
  const read = (text: string) => entriesOf({ ...place, ...parseFile(place, text) }, assertClear);
  return (text: string) => {
    for (const { message } of lintFile(place, text, [])) assertClear(message);
    const entries = orRefused(() => read(text), file);
    const denied = (from: string) => read(from).flatMap(({ setting, value }) => (setting === "deny" ? value : []));
    const rule = entries?.find(({ setting }) => setting === "allow");
    const removed = rule && orRefused(() => withEntry(text, file, rule, undefined, undefined));
    if (removed !== undefined) assert.deepEqual(denied(removed), denied(text));
    const added = entries && file.endsWith(".json") ? orRefused(() => withRules(text, file, "deny", ["z"])) : undefined;
    if (added !== undefined) assert.deepEqual(denied(added).sort(), [...denied(text), "z"].sort());
  };
}

function importing(convert: (text: string) => ReturnType<typeof claude>) {
  return (text: string) => {
    for (const rule of Object.values(convert(text).rules).flat()) parseRule(rule);
  };
}

export function jsonIn(text: string) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const NOTEBOOK = JSON.stringify({
  cells: [
    { cell_type: "code", source: ["a\n", "b"], outputs: [{ text: ["1"] }, { data: { "image/png": "x" } }] },
    { cell_type: "markdown", source: "<<< c" },
  ],
  nbformat_minor: 5,
});

export const FILE_TARGETS: Record<string, Target> = {
  settings: {
    samples: [
      '{\n  // mine\n  "assent.allow": ["run(a *)", "edit(b/**)",],\n  "assent.deny": ["read(c)"]\n}\n',
      '{"assent": {"defaultMode": "plan", "approval.timeout": 5}, "assent.mcpServers": {"a": {"command": "b"}}}',
    ],
    tokens: [...JSON_TOKENS, ...spaced('// /* */ "assent.deny":null, "run(a)", .a * (')],
    size: 50_000,
    run: configuring("settings.json"),
  },
  YAML: {
    samples: [
      'permissions:\n  allow:\n    - run(a *) # mine\n    - "@checks"\n  deny: ["read(c)", "bash"]\n',
      'approval: { "backend": "console", "timeout": 5, "guardrails": ["a"] }\nmode: "plan"\napprove: "a, b"\n',
    ],
    tokens: YAML_TOKENS,
    size: 30_000,
    run: configuring("config.yaml"),
  },
  variables: {
    samples: ["# mine\nexport AUTO_APPROVE_TOOLS=a,b\nAUTO_APPROVE_ALL='false'\nKEY=\"a\nb\"\n"],
    tokens: ["export ", "A=", ...spaced("= : , ' \" ` \\ #")],
    size: 2000,
    run: (text) => void orRefused(() => variablesLayer(parseVariables(text, ".env"), ".env", text), ".env"),
  },
  skills: {
    samples: ['---\nname: "a"\ndescription: b\nauto_approve: run(a, b), write_file\nmetadata: {}\n---\nDo it.\n'],
    tokens: YAML_TOKENS,
    size: 90_000,
    run(text) {
      for (const rule of orRefused(() => parseSkill(text, "SKILL.md"), "SKILL.md")?.autoApprove ?? []) parseRule(rule);
    },
  },
  "Claude Code's rules": {
    samples: ["Bash(npm run test:*)", "Read(~/a/**/*.md)", "Edit(//a/[b]/c)", "WebFetch(domain:*.a.com)", "mcp__a__*"],
    tokens: spaced("( ) * ** :* / \\ ' \" { } [ ] ! && | $( ~ . __ ,"),
    size: 20_000,
    run: importing((rule) => claude({ allow: [rule], deny: [rule], additionalDirectories: [rule] })),
  },
  "VS Code's rules": {
    samples: ["/^git (status|log( -p)?)\\b.*$/i", "npm test", "**/*.{ts,js}", "https://*.a.com/*"],
    tokens: spaced("( ) (?: (?= | ? * + .* \\s \\b \\ [ ] { } {9} , ^ $ / '"),
    size: 20_000,
    run(key) {
      for (const value of [true, false]) {
        importing(() => terminal({ [key]: value }))(key);
        const [edits, urls] = ["chat.tools.edits.autoApprove", "chat.tools.urls.autoApprove"];
        importing(() => vscode({ [edits]: { [key]: value }, [urls]: { [key]: value } }))(key);
      }
    },
  },
  "imported files": {
    samples: [
      '{"allow":["Bash(ls)"],"deny":["Read(a)"],"defaultMode":"plan","additionalDirectories":["/a"]}',
      '{"chat.tools.terminal.autoApprove":{"ls":{"approve":true,"matchCommandLine":true}},"chat.tools.urls.autoApprove":{"a.com":true}}',
    ],
    tokens: JSON_TOKENS,
    size: 20_000,
    run(text) {
      for (const convert of [claude, vscode])
        orRefused(() => importing(() => convert({ ...jsonIn(text) }))(text), "workspace file");
    },
  },
  notebooks: {
    samples: [NOTEBOOK],
    tokens: [...JSON_TOKENS, "<<< ", '"cells":[],', '"source":"x",'],
    size: 500_000,
    run(json) {
      const cells = cellsOf("a.ipynb", json);
      if (cells === undefined) return;
      outputsOf(json);
      assert.deepEqual(JSON.parse(withCells(json, cells)), JSON.parse(json));
      const changed = cells.replace(" >>>\n", " >>>\nnew\n");
      assert.equal(cellsOf("a.ipynb", withCells(json, changed)), changed);
    },
  },
  "notebooks' cell text": {
    samples: [cellsOf("a.ipynb", NOTEBOOK)!],
    tokens: ["<<< ", " >>>\n", "\\", "\n<<< new cell: raw >>>\n", "\n<<< cell 1: code >>>\n"],
    size: 200_000,
    run(cells) {
      const json = orRefused(() => withCells(NOTEBOOK, cells));
      if (json !== undefined) assert.equal(withCells(json, cellsOf("a.ipynb", json)!), json);
    },
  },
  "agents' settings, for the hook": {
    samples: [
      '{\n  "hooks": {"PreToolUse": [{"matcher": "a", "hooks": [{"command": "b"}]}]},\n  "env": {} // mine\n}\n',
    ],
    tokens: [...JSON_TOKENS, "//", "/*", "*/"],
    size: 50_000,
    run(text) {
      const hook = { type: "command", command: "assent hook claude" };
      const settings = orRefused(() => new HostSettings("claude", "a.json", text), "a.json");
      const connected = settings && orRefused(() => settings.withHook(hook), "a.json");
      if (connected) assert.deepEqual([connected.isConnected, connected.withoutHooks().isConnected], [true, false]);
    },
  },
  "ignore files": {
    samples: ["# mine\n*.log\n!keep.log\n/lib/**/[a-c]*\nvault/\n"],
    tokens: spaced("* ** / ! [ ] - \\ ? # ( ) { }"),
    size: 20_000,
    run(text) {
      project.write({ ".gitignore": text });
      assert.notEqual(project.command("rg TOKEN").decision, "deny");
      assert.equal(project.command("rg -uu TOKEN").decision, "ask");
    },
  },
};
