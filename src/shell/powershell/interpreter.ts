import type { Site } from "../call";

export function analysePowerShell(_script: string, { findings }: Site): void {
  findings.opaque("runs PowerShell");
}
