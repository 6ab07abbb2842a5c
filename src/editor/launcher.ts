import path from "node:path";
import { launcherIn } from "../bridges/hooks/install-launcher";

export { launcherText, writeLauncher } from "../bridges/hooks/install-launcher";

export function launcherFile(home: string, platform: NodeJS.Platform): string {
  return launcherIn(path.join(home, ".local"), platform);
}
