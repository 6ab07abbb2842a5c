import path from "node:path";
import { realPathOf } from "../../../base/files";
import { onPath } from "../../../paths/on-path";
import { PATIENCE_MS } from "../variables";
import { basic, bearer, type Registry, registryAt, type ToolSetup, withoutUsers } from "./registry";
import { stringOf, switchesIn, type Table, tableOf, type UserFiles } from "./user-files";

const NPM = "https://registry.npmjs.org/";
const YARN = "https://registry.yarnpkg.com/";
const REGISTRY_KEY = /^(@[\w.~-]+:)?registry$/;

/** npm, pnpm, yarn and bun, which all but yarn 2 and newer take credentials from .npmrc. */
export async function npmSetups(user: UserFiles): Promise<ToolSetup[]> {
  const settings = await npmSettings(user);
  const at = (address: string | undefined, own?: string): Registry[] =>
    registryAt("npm", address).flatMap(({ url }) =>
      registryAt("npm", address, own ?? credentials(settings, url, user)),
    );
  const named = registriesIn(settings, user);
  const classic = registriesIn(yarnClassicSettings(user), user);
  const { COREPACK_NPM_REGISTRY: corepack, COREPACK_NPM_TOKEN: corepackToken } = user.variables;
  const lines = (entries: [string, unknown][], line: (key: string, value: string) => string): string =>
    entries.map(([key, value]) => `${line(key, withoutUsers(String(value)))}\n`).join("");
  const yarnrc: [string, unknown][] = [
    ...classic,
    ["network-timeout", PATIENCE_MS],
    ["disable-self-update-check", true],
  ];
  // With its store on another mount, pnpm would choose a new one, and refuse a node_modules that came from the old.
  const { PNPM_HOME = path.join(user.variables.XDG_DATA_HOME || user.inHome(".local/share"), "pnpm") } = user.variables;
  const store = path.join(PNPM_HOME, "store");
  const setup: ToolSetup = {
    registries: [
      ...[...named, ...classic].flatMap(([, address]) => at(address)),
      ...at(corepack, bearer(corepackToken)),
      ...[NPM, YARN].flatMap((address) => at(address, credentials(settings, new URL(NPM), user))),
    ],
    files: {
      [user.inHome(".npmrc")]: lines(
        [...Object.entries(switchesIn(settings)), ...named],
        (key, value) => `${key}=${value}`,
      ),
      [user.inConfig("pnpm/rc")]: `store-dir=${JSON.stringify(store)}\n`,
      [user.inHome(".yarnrc")]: lines(yarnrc, (key, value) => `"${key}" ${value.includes(":") ? `"${value}"` : value}`),
    },
    variables: { COREPACK_NPM_REGISTRY: corepack && withoutUsers(corepack), pnpm_config_store_dir: store },
    certificates: [
      user.text(settings.cafile ? user.inHome(user.expanded(settings.cafile) ?? "") : undefined),
      ...[settings.ca].flat().map((each) => stringOf(each)?.replaceAll("\\n", "\n")),
    ],
  };
  return [await berrySetup(user), await bunSetup(user, at), setup];
}

async function npmSettings(user: UserFiles): Promise<Table> {
  // Under `npx` or `npm run`, npm has put the project's own settings into the variables, in lower case.
  const pattern = user.variables.npm_execpath ? /^NPM_CONFIG_(.+)/ : /^npm_config_(.+)/i;
  const fromVariables: Table = {};
  for (const [name, value] of Object.entries(user.variables)) {
    const key = pattern.exec(name)?.[1];
    if (key && value) fromVariables[key.startsWith("//") ? key : key.replace(/(?!^)_/g, "-").toLowerCase()] = value;
  }
  const node = realPathOf(onPath(["node"], user.variables.PATH) ?? "/usr/bin/node") ?? "/usr/bin/node";
  const files = [
    stringOf(fromVariables.globalconfig) ?? path.join(node, "../../etc/npmrc"),
    ...["pnpm/rc", "pnpm/auth.ini"].map((name) => user.inConfig(name)),
    user.inHome(stringOf(fromVariables.userconfig) ?? ".npmrc"),
  ];
  // A word alone on its line would pass for a switch, but may be a token that was pasted there.
  const assignments = (text: string): string => text.replace(/^[^=\n]*$/gm, "");
  const tables = await Promise.all(files.map((file) => user.table("ini", file, assignments)));
  return Object.assign({}, ...tables, fromVariables) as Table;
}

function registriesIn(settings: Table, user: UserFiles): [key: string, address: string][] {
  return Object.entries(settings).flatMap(([key, value]) => {
    const address = REGISTRY_KEY.test(key) && user.expanded(value);
    return address ? [[key, address]] : [];
  });
}

/** As npm does, it takes the entry `//host/path/:NAME` with the longest path at or above the registry's. */
function credentials(settings: Table, { host, pathname }: URL, user: UserFiles): string | undefined {
  for (let place = `//${host}${pathname}`; place.length > 2; place = place.replace(/([^/]+|\/)$/, "")) {
    const [token, pair, name, password] = ["_authToken", "_auth", "username", "_password"].map((key) =>
      user.expanded(settings[`${place}:${key}`]),
    );
    if (token || pair) return bearer(token) ?? `Basic ${pair}`;
    if (name && password) return basic(name, Buffer.from(password, "base64").toString());
  }
  return undefined;
}

/** Yarn 1 has a name and a value on each line, either of which may be quoted. */
function yarnClassicSettings(user: UserFiles): Table {
  const lines = (user.text(user.inHome(".yarnrc")) ?? "").matchAll(/^[ \t]*"?([^\s"#]+)"?[ \t]+"?([^\s"]+)/gm);
  const { YARN_REGISTRY: registry } = user.variables;
  return { ...Object.fromEntries([...lines].map(([, key, value]) => [key!, value])), ...(registry && { registry }) };
}

async function berrySetup(user: UserFiles): Promise<ToolSetup> {
  const file = user.inHome(".yarnrc.yml");
  const { YARN_NPM_REGISTRY_SERVER: server, YARN_NPM_AUTH_TOKEN: token, YARN_NPM_AUTH_IDENT: ident } = user.variables;
  const top: Table = {
    ...(await user.table("yaml", file)),
    ...(server && { npmRegistryServer: server }),
    ...(token && { npmAuthToken: token }),
    ...(ident && { npmAuthIdent: ident }),
  };
  if (Object.keys(top).length === 0) return { registries: [] };
  const authorizationIn = ({ npmAuthToken, npmAuthIdent }: Table): string | undefined => {
    const pair = user.expanded(npmAuthIdent);
    const encoded = pair?.includes(":") ? Buffer.from(pair).toString("base64") : pair;
    return bearer(user.expanded(npmAuthToken)) ?? (encoded && `Basic ${encoded}`);
  };
  const bare = (address: string): string => address.replace(/^[a-z]+:|\/$/g, "");
  const serverOf = (scope: Table): string => user.expanded(scope.npmRegistryServer ?? top.npmRegistryServer) || YARN;
  const scopes = Object.entries(tableOf(top.npmScopes)).map(([name, scope]) => [name, tableOf(scope)] as const);
  const registries = [top, ...scopes.map(([, scope]) => scope)].flatMap((scope) => {
    const address = serverOf(scope);
    const entry = Object.entries(tableOf(top.npmRegistries)).find(([key]) => bare(key) === bare(address))?.[1];
    const general = entry ? tableOf(entry) : address === serverOf(top) ? top : {};
    return registryAt("npm", address, (scope === top ? undefined : authorizationIn(scope)) ?? authorizationIn(general));
  });
  const shown = (scope: Table): Table => ({ npmRegistryServer: withoutUsers(serverOf(scope)) });
  const inside = {
    ...switchesIn(top),
    ...shown(top),
    npmScopes: Object.fromEntries(scopes.map(([name, scope]) => [name, shown(scope)])),
    unsafeHttpWhitelist: top.unsafeHttpWhitelist,
    nodeLinker: top.nodeLinker,
    npmAlwaysAuth: undefined,
  };
  const certificates = [user.text(user.expanded(top.httpsCaFilePath ?? top.caFilePath))];
  return { registries, files: { [file]: JSON.stringify(inside) }, certificates };
}

async function bunSetup(user: UserFiles, at: (address?: string, own?: string) => Registry[]): Promise<ToolSetup> {
  const file = path.join(user.variables.XDG_CONFIG_HOME || user.home, ".bunfig.toml");
  const install = tableOf((await user.table("toml", file)).install);
  const registry = user.variables.BUN_CONFIG_REGISTRY || install.registry;
  const text = (value: unknown): string | undefined => user.expanded(stringOf(value)?.replace(/^\$(\w+)$/, "$${$1}"));
  const found = (entry: unknown): Registry[] => {
    const { url = entry, token, username, password } = tableOf(entry);
    return at(text(url), bearer(text(token)) ?? basic(text(username), text(password)));
  };
  const scopes = Object.entries(tableOf(install.scopes));
  const registries = [registry, ...scopes.map(([, entry]) => entry)].flatMap(found);
  if (registries.length === 0) return { registries };
  const line = ([key, entry]: [string, unknown]): string[] =>
    found(entry).map(({ url }) => `${JSON.stringify(key)} = ${JSON.stringify(url.href)}`);
  const inside = ["[install]", ...line(["registry", registry]), "[install.scopes]", ...scopes.flatMap(line), ""];
  return { registries, files: { [file]: inside.join("\n") } };
}
