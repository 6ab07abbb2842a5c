import { registryAt, type ToolSetup, withoutUsers } from "./registry";
import type { UserFiles } from "./user-files";

const SETTINGS = ["GOPROXY", "GOSUMDB", "GOPRIVATE", "GONOPROXY", "GONOSUMDB", "GOINSECURE"];

export function goSetups(user: UserFiles): ToolSetup[] {
  // What `go env -w` wrote.
  const lines = (user.text(user.variables.GOENV || user.inConfig("go/env")) ?? "").matchAll(/^(\w+)=(.*)/gm);
  const written = new Map([...lines].map(([, name, value]) => [name, value!.trim()]));
  const valueOf = (name: string): string => user.variables[name] || (written.get(name) ?? "");
  // It is "NAME+KEY URL", or only the first of these.
  const [database = "", databaseUrl = database.split("+")[0]!] = valueOf("GOSUMDB").split(/\s+/);
  const addresses = [...valueOf("GOPROXY").split(/[,|]/), databaseUrl]
    .map((each) => each.trim())
    .filter((each) => /[.:/]/.test(each))
    .map((each) => (each.includes(":/") ? each : `https://${each}`));
  const registries = addresses.flatMap((address) => registryAt("go", address, user.netrc(address)));
  const variables = Object.fromEntries(SETTINGS.filter(valueOf).map((name) => [name, withoutUsers(valueOf(name))]));
  return [{ registries, variables }];
}
