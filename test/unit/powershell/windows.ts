import { createChecker } from "../../../src/check/checker";
import type { Options } from "../project";

export function checkOnWindows(command: string, options: Options = {}) {
  const checker = createChecker({ platform: "win32", roots: ["E:\\proj"], home: "C:\\Users\\me", ...options });
  return checker.check({ tool: "execute_command", args: { command } });
}
