// The folders of src/, in the order of docs/architecture.md. Each imports only from those before it.
const LAYERS = [
  ...[
    "base",
    "policy",
    "paths",
    "network",
    "shell",
    "check",
    "store",
    "config",
    "processes",
    "sandbox",
    "workspace",
    "gate",
    "log",
  ],
  ...["tools", "models", "present", "approvers", "agent", "bridges", "engine", "library", "editor", "cli"],
];

const within = (folders) => `^src/(${folders.join("|")})/`;
const forbid = (name, from, to) => ({ name, severity: "error", from, to });

export default {
  forbidden: [
    forbid("no-import-cycle", {}, { circular: true }),
    ...LAYERS.map((layer, index) =>
      forbid(
        `${layer}-imports-only-earlier-folders`,
        { path: within([layer]) },
        { path: "^src/", pathNot: within(LAYERS.slice(0, index + 1)) },
      ),
    ),
    forbid("folder-is-not-in-the-layout", { path: "^src/[^/]+/", pathNot: within(LAYERS) }, {}),
    forbid("only-editor-imports-vscode", { pathNot: within(["editor"]) }, { path: "^vscode$|/@types/vscode/" }),
    forbid("front-ends-stay-apart", { pathNot: within(["editor"]) }, { path: within(["editor"]) }),
    forbid("front-ends-stay-apart", { pathNot: within(["cli"]) }, { path: within(["cli"]) }),
  ],
  // Imports of types count too.
  options: { tsPreCompilationDeps: true, doNotFollow: "node_modules", skipAnalysisNotInRules: true },
};
