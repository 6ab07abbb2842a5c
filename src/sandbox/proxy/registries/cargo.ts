import path from "node:path";
import { orUndefined } from "../../../base/errors";
import { listingOf } from "../../../paths/listings";
import { type Registry, registryAt, type ToolSetup, withoutUsers } from "./registry";
import { stringOf, type Table, tableOf, type UserFiles } from "./user-files";

/** Cargo asks nothing of a registry that wants a token unless it has one. The proxy puts the real one in its place. */
const PLACEHOLDER = "held-outside-the-sandbox";

export async function cargoSetups(user: UserFiles): Promise<ToolSetup[]> {
  const home = user.inHome(user.variables.CARGO_HOME || ".cargo");
  // Cargo prefers the older name, which has no extension.
  const fileOf = (name: string): string => path.join(home, user.text(path.join(home, name)) ? name : `${name}.toml`);
  const [config, secrets] = [
    await user.table("toml", fileOf("config")),
    await user.table("toml", fileOf("credentials")),
  ];
  const entryOf = (table: Table, name: string): Table => tableOf(tableOf(table.registries)[name]);
  const fromVariables = Object.keys(user.variables).flatMap(
    (name) => /^CARGO_REGISTRIES_(\w+)_INDEX$/.exec(name)?.[1] ?? [],
  );
  const variables: Record<string, string> = {};
  const registries: Registry[] = [];
  const sparse = (address: unknown, token?: string): Registry[] =>
    registryAt("cargo", /^sparse\+(.*)/.exec(stringOf(address) ?? "")?.[1], token);
  for (const name of [...Object.keys(tableOf(config.registries)), ...fromVariables]) {
    const prefix = `CARGO_REGISTRIES_${name.toUpperCase().replaceAll("-", "_")}`;
    const [ofConfig, ofSecrets] = [entryOf(config, name), entryOf(secrets, name.toLowerCase())];
    const index = user.variables[`${prefix}_INDEX`] ?? stringOf(ofConfig.index);
    const token =
      user.variables[`${prefix}_TOKEN`] ?? stringOf(entryOf(secrets, name).token ?? ofSecrets.token ?? ofConfig.token);
    registries.push(...sparse(index, token));
    if (index)
      variables[`${prefix}_INDEX`] = index.startsWith("sparse+")
        ? withoutUsers(index)
        : index.replace(/(?<=^https?:\/\/)[^/]*@/, "");
    if (token)
      Object.assign(variables, { [`${prefix}_TOKEN`]: PLACEHOLDER, [`${prefix}_CREDENTIAL_PROVIDER`]: "cargo:token" });
  }
  registries.push(...Object.values(tableOf(config.source)).flatMap((source) => sparse(tableOf(source).registry)));
  // With its index cached, cargo does not ask again where the downloads are.
  const cached = listingOf(path.join(home, "registry/index")).entries;
  const downloads = registries.flatMap((registry) =>
    cached
      .filter(({ name }) => name.replace(/-[\da-f]+$/, "") === registry.url.hostname)
      .flatMap((folder) => cargoDownloads(registry, user.text(path.join(folder.path, "config.json")) ?? "")),
  );
  const authorities = user.variables.CARGO_HTTP_CAINFO ?? stringOf(tableOf(config.http).cainfo);
  return [{ registries: [...registries, ...downloads], variables, certificates: [user.text(authorities)] }];
}

/** Where the `dl` in an index's config.json says that its crates are. Only the index's own host gets its token. */
export function cargoDownloads(index: Registry, configuration: string): Registry[] {
  const template = stringOf(tableOf(orUndefined((): unknown => JSON.parse(configuration))).dl);
  const fixed = template?.includes("{")
    ? template.slice(0, template.lastIndexOf("/", template.indexOf("{")))
    : template;
  return registryAt("cargo", fixed).map(({ url }) => ({
    ...index,
    url,
    headers: url.origin === index.url.origin ? index.headers : undefined,
  }));
}
