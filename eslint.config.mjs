import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

// A folder of src/ imports only from those before it.
const LAYERS = [
  "policy",
  "paths",
  "shell",
  "check",
  "store",
  "config",
  "changes",
  "gate",
  "sandbox",
  "tools",
  "models",
  "approvers",
  "agent",
  "bridges",
  "app",
];
const FRONT_ENDS = ["editor", "cli"];

function importsOf(files, forbidden, { vscode = false } = {}) {
  const patterns = [
    { regex: `^(\\./|(\\.\\./)+)(${forbidden.join("|")})/`, message: "Import only from earlier layers." },
  ];
  const paths = vscode ? [] : [{ name: "vscode", message: "Only src/editor imports vscode." }];
  return { files: [files], rules: { "no-restricted-imports": ["error", { patterns, paths }] } };
}

export default defineConfig(
  { ignores: ["dist", "out", ".vscode-test", "media/sample"] },
  js.configs.recommended,
  {
    files: ["**/*.{ts,tsx}"],
    extends: [typescript.configs.recommended],
  },
  {
    files: ["src/**/*.{ts,tsx}", "scripts/**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      // Control characters mark computed text in a command's words, and are what the displays make visible.
      "no-control-regex": "off",
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
    },
  },
  LAYERS.map((layer, index) => importsOf(`src/${layer}/**`, [...LAYERS.slice(index + 1), ...FRONT_ENDS])),
  importsOf("src/editor/**", ["cli"], { vscode: true }),
  importsOf("src/cli/**", ["editor"]),
  importsOf("src/index.ts", FRONT_ENDS),
);
