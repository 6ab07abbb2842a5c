/** The folders and files in test/ that need bubblewrap, /proc or Debian's programs. A single such test skips itself. */
const NEED_LINUX: readonly string[] = [
  "e2e/previews.test.ts",
  "e2e/tour.test.ts",
  "unit/agent/resume.test.ts",
  "unit/cli/chat.test.ts",
  "unit/cli/draft.test.ts",
  "unit/cli/keyboard.test.ts",
  "unit/cli/network.test.ts",
  "unit/cli/sandbox.test.ts",
  "unit/drafts",
  "unit/gate/contained.test.ts",
  "unit/gate/previews.test.ts",
  "unit/guards",
  "unit/library/drafts.test.ts",
  "unit/network",
  "unit/sandbox",
  "unit/stress",
];

/** Those that judge or run bash lines on this machine, or rely on signals and file modes. */
const NEED_POSIX: readonly string[] = [
  "host/cli.test.ts",
  "unit/agent",
  "unit/back-ends/contract.test.ts",
  "unit/bridges",
  "unit/check",
  "unit/cli",
  "unit/fuzz",
  "unit/gate",
  "unit/library",
  "unit/shell",
  "unit/tools",
  "unit/workspace",
];

export function leftOutOn(platform: NodeJS.Platform): readonly string[] {
  return platform === "linux" ? [] : platform === "win32" ? [...NEED_LINUX, ...NEED_POSIX] : NEED_LINUX;
}
