import { basic, type Registry, registryAt, type ToolSetup, withoutUsers } from "./registry";
import { stringOf, switchesIn, type Table, tableOf, type UserFiles } from "./user-files";

/** Where pypiserver, Nexus, Artifactory, GitLab, Azure and devpi keep their files, beside `simple/`. */
const FILE_FOLDERS = ["packages/", "files/", "download/", "+f/"];
const PIP_KEYS = ["index-url", "extra-index-url", "trusted-host"];
const UV_VARIABLES = ["UV_INDEX", "UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL"];

export async function pythonSetups(user: UserFiles): Promise<ToolSetup[]> {
  return [await pipSetup(user), await uvSetup(user)];
}

function indexAt(user: UserFiles, address: string, authorization?: string): Registry[] {
  return registryAt("python", address, authorization ?? user.netrc(address)).flatMap((index) => {
    const folders = /\/\+?simple\/$/.test(index.url.pathname) ? FILE_FOLDERS : [];
    return [index, ...folders.map((name) => ({ ...index, url: new URL(`../${name}`, index.url) }))];
  });
}

function wordsOf(...values: unknown[]): string[] {
  return values.flat().flatMap((value) => stringOf(value)?.match(/\S+/g) ?? []);
}

async function pipSetup(user: UserFiles): Promise<ToolSetup> {
  const files = [
    ...["/etc/xdg/pip/pip.conf", "/etc/pip.conf", user.inHome(".pip/pip.conf"), user.inConfig("pip/pip.conf")],
    user.variables.PIP_CONFIG_FILE,
  ];
  const tables = await Promise.all(files.map((file) => user.table("ini", file, asPlainIni)));
  const sections = ["global", "install"].flatMap((name) => tables.map((table) => tableOf(table[name])));
  const settings = Object.assign({}, ...sections) as Table;
  const variableOf = (key: string): string => `PIP_${key.toUpperCase().replaceAll("-", "_")}`;
  const valueOf = (key: string): string => wordsOf(user.variables[variableOf(key)] || settings[key]).join(" ");
  const given = PIP_KEYS.filter(valueOf).map((key) => [variableOf(key), withoutUsers(valueOf(key))] as const);
  return {
    registries: wordsOf(valueOf("index-url"), valueOf("extra-index-url")).flatMap((each) => indexAt(user, each)),
    variables: Object.fromEntries(given),
    certificates: [user.text(valueOf("cert") ? user.inHome(valueOf("cert")) : undefined)],
  };
}

/** Python's dialect also has `name: value`, values that go on in indented lines, and no comments after a value. */
function asPlainIni(text: string): string {
  const entries: { indent: number; key?: string; value: string }[] = [];
  for (const line of text.split("\n").filter((each) => !/^\s*([#;]|$)/.test(each))) {
    const [indent, last] = [line.search(/\S/), entries.at(-1)];
    const [, key, value = line.trim()] = /^([\w-]+)\s*[=:](.*)/.exec(line.trim()) ?? [];
    if (last?.key !== undefined && indent > last.indent) last.value += ` ${line}`;
    else entries.push({ indent, key: key?.toLowerCase().replaceAll("_", "-"), value });
  }
  return entries.map(({ key, value }) => (key ? `${key}=${JSON.stringify(value)}` : value)).join("\n");
}

async function uvSetup(user: UserFiles): Promise<ToolSetup> {
  const file = user.inConfig("uv/uv.toml");
  const [system, own] = [
    await user.table("toml", "/etc/uv/uv.toml"),
    await user.table("toml", user.variables.UV_CONFIG_FILE || file),
  ];
  const settings = { ...system, ...own };
  const indexes = [own.index, system.index].flat().filter(Boolean).map(tableOf);
  const olderIn = (table: Table): Table => ({
    "index-url": table["index-url"],
    "extra-index-url": table["extra-index-url"],
  });
  const [older, ofPip] = [olderIn(settings), olderIn(tableOf(settings.pip))];
  const set = UV_VARIABLES.filter((name) => user.variables[name]);
  const unnamed = wordsOf(
    ...[older, ofPip].flatMap(Object.values<unknown>),
    ...set.map((name) => user.variables[name]),
  );
  // A variable may give an index as NAME=URL.
  const others = unnamed.map((word): Table => ({ .../^(?:(?<name>[\w.-]+)=)?(?<url>.*)/.exec(word)!.groups }));
  const registries = [...indexes, ...others].flatMap(({ name, url }) => {
    const prefix = `UV_INDEX_${stringOf(name)?.toUpperCase().replace(/\W/g, "_")}`;
    const given = basic(user.variables[`${prefix}_USERNAME`], user.variables[`${prefix}_PASSWORD`]);
    return indexAt(user, stringOf(url) ?? "", given);
  });
  const variables = {
    ...Object.fromEntries(set.map((name) => [name, withoutUsers(user.variables[name]!)])),
    UV_CONFIG_FILE: undefined,
    // Its cache is on another mount than the workspace.
    UV_LINK_MODE: "copy",
  };
  if (Object.keys(settings).length === 0) return { registries, variables };
  const index = indexes.map((each) => ({ ...switchesIn(each), name: each.name, url: each.url, format: each.format }));
  const kept = { "index-strategy": settings["index-strategy"], "exclude-newer": settings["exclude-newer"] };
  const inside = { ...switchesIn(settings), ...kept, ...older, pip: ofPip, ...(index.length > 0 && { index }) };
  const { stringify } = await import("./toml");
  return { registries, variables, files: { [file]: withoutUsers(stringify(inside)) } };
}
