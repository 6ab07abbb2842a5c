/**
 * The folders and files in test/unit that the fast tier leaves out, so that it stays quick.
 * List a test here if it needs a build or a download, or takes more than a few seconds.
 */
export const SLOW: readonly string[] = [
  "approvers",
  "back-ends",
  "bridges",
  "cli",
  "drafts",
  "sandbox",
  "stress",
  "config/import/never-more.test.ts",
  "library/drafts.test.ts",
  "library/package.test.ts",
  "models/strict.test.ts",
  "powershell/real.test.ts",
  "tools/code-and-jobs.test.ts",
  "tools/mcp-sign-in.test.ts",
  "tools/mcp.test.ts",
  "workspace/commands.test.ts",
  "workspace/undo-property.test.ts",
];
