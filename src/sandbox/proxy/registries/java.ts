import path from "node:path";
import { listingOf } from "../../../paths/listings";
import { holdsSecret } from "../../../policy/secret-text";
import type { Inside } from "../../inside";
import { javaProperties } from "../variables";
import { basic, type Registry, registryAt, type ToolSetup, withoutUsers } from "./registry";
import type { UserFiles } from "./user-files";

const mavenProxies = ({ ports }: Inside): string[] =>
  ["http", "https"].map(
    (protocol) =>
      `<proxy><id>assent-${protocol}</id><protocol>${protocol}</protocol><host>127.0.0.1</host>` +
      `<port>${ports.proxy}</port><nonProxyHosts>localhost|127.0.0.1</nonProxyHosts></proxy>`,
  );
const GRADLE_REPOSITORY = /\b(?:url|setUrl|maven)\b[\s=(]{1,20}(?:uri\()?["'](https?:[^"'$\s]+)["']/g;

export async function javaSetups(user: UserFiles): Promise<ToolSetup[]> {
  return [await mavenSetup(user), gradleSetup(user)];
}

async function mavenSetup(user: UserFiles): Promise<ToolSetup> {
  const file = user.inHome(".m2/settings.xml");
  const installed = user.variables.MAVEN_HOME ?? user.variables.M2_HOME;
  const texts = [file, installed ? path.join(installed, "conf/settings.xml") : "/etc/maven/settings.xml"].map(
    (each) => user.text(each) ?? "",
  );
  const setupWith = (registries: Registry[], kept: string): ToolSetup => ({
    registries,
    files: { [file]: `<settings><proxies>${mavenProxies(user.inside).join("")}</proxies>${kept}</settings>\n` },
  });
  // The installed file is mostly comments, and a mirror that blocks plain HTTP. That is not worth loading a parser for.
  if (!texts[0] && !/<url>(?!http:\/\/0\.0\.0\.0)/.test(texts[1]!.replace(/<!--[^]*?(-->|$)/g, "")))
    return setupWith([], "");

  const { DomUtils: dom, parseDocument } = await import("htmlparser2");
  type Element = ReturnType<typeof dom.getElementsByTagName>[number];
  const documents = texts.map((text) => parseDocument(text, { xmlMode: true }));
  const all = (name: string, within: Parameters<typeof dom.getElementsByTagName>[1] = documents): Element[] =>
    dom.getElementsByTagName(name, within);
  const valueOf = (element: Element | undefined, name: string): string | undefined =>
    user.expanded(dom.textContent(dom.getElementsByTagName(name, element?.children ?? [], false)).trim()) || undefined;
  const registries = ["mirror", "repository", "pluginRepository"].flatMap((name) =>
    all(name).flatMap((source) => {
      if (valueOf(source, "blocked") === "true") return [];
      const server = all("server").find((each) => valueOf(each, "id") === valueOf(source, "id"));
      const headers = all("property", server ? all("httpHeaders", server) : []).map(
        (each) => [valueOf(each, "name")?.toLowerCase() ?? "", valueOf(each, "value") ?? ""] as const,
      );
      return registryAt(
        "maven",
        valueOf(source, "url"),
        basic(valueOf(server, "username"), valueOf(server, "password")),
      ).map((registry) =>
        headers.length > 0
          ? { ...registry, headers: { ...registry.headers, ...Object.fromEntries(headers) } }
          : registry,
      );
    }),
  );
  // A profile's properties and a comment may hold passwords.
  for (const node of dom.filter((each) => dom.isComment(each), documents)) dom.removeElement(node);
  for (const properties of all("properties")) dom.removeElement(properties);
  for (const url of all("url").flatMap(({ children }) => children))
    if (dom.isText(url)) url.data = user.expanded(url.data)!;
  const kept = ["mirrors", "profiles", "activeProfiles", "pluginGroups"].map((name) => {
    const entries = all(name).flatMap(({ children }) => children);
    return `<${name}>${dom.getOuterHTML(entries, { xmlMode: true })}</${name}>`;
  });
  return setupWith(registries, withoutUsers(kept.join("")));
}

/** Gradle's mirrors are set by init scripts. Those that spell out their addresses and hold no credentials are taken. */
function gradleSetup(user: UserFiles): ToolSetup {
  const home = user.inHome(user.variables.GRADLE_USER_HOME || ".gradle");
  const scripts = [
    ...["init.gradle", "init.gradle.kts"].map((name) => path.join(home, name)),
    ...listingOf(path.join(home, "init.d")).entries.map((entry) => entry.path),
  ].flatMap((file) => {
    const text = (/\.gradle(\.kts)?$/.test(file) && user.text(file)) || "";
    const addresses = [...text.matchAll(GRADLE_REPOSITORY)].map(([, address]) => address);
    const isSecret =
      /credential|passw|token|secret|key/i.test(text) || holdsSecret(text) || withoutUsers(text) !== text;
    return addresses.length === 0 || isSecret ? [] : [{ file, text, addresses }];
  });
  const properties = Object.entries(javaProperties(user.inside)).map(
    ([name, value]) => `systemProp.${name}=${value}\n`,
  );
  return {
    registries: scripts.flatMap(({ addresses }) => addresses.flatMap((address) => registryAt("maven", address))),
    files: {
      ...Object.fromEntries(scripts.map(({ file, text }) => [file, text])),
      [path.join(home, "gradle.properties")]: properties.join(""),
    },
  };
}
