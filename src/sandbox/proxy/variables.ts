import type { Inside } from "../inside";

/** How long tools wait for an answer, which may take a person. */
export const PATIENCE_MS = 3_600_000;

/** In the sandbox's own folder: all trusted certificates, those that Node does not have built in, and all for Java. */
export const TRUST_FILES = { all: "certificates.pem", extra: "extra-certificates.pem", java: "certificates.jks" };

export const javaProperties = ({ folder, ports }: Inside): Record<string, string | number> => ({
  "http.proxyHost": "127.0.0.1",
  "http.proxyPort": ports.proxy,
  "https.proxyHost": "127.0.0.1",
  "https.proxyPort": ports.proxy,
  "javax.net.ssl.trustStore": `${folder}/${TRUST_FILES.java}`,
  "maven.wagon.rto": PATIENCE_MS,
  "aether.connector.requestTimeout": PATIENCE_MS,
  "org.gradle.internal.http.socketTimeout": PATIENCE_MS,
});

const all = (names: string, value: string | number): Record<string, string> =>
  Object.fromEntries(names.split(" ").map((name) => [name, String(value)]));

const fixedFor = ({ folder, ports }: Inside): Record<string, string> => ({
  ...all(
    "HTTP_PROXY HTTPS_PROXY http_proxy https_proxy CARGO_HTTP_PROXY YARN_HTTP_PROXY YARN_HTTPS_PROXY",
    `http://127.0.0.1:${ports.proxy}`,
  ),
  ...all("NO_PROXY no_proxy", "localhost,127.0.0.1,::1,0.0.0.0"),
  NODE_USE_ENV_PROXY: "1",
  ...all(
    "SSL_CERT_FILE NIX_SSL_CERT_FILE CURL_CA_BUNDLE REQUESTS_CA_BUNDLE PIP_CERT GIT_SSL_CAINFO CARGO_HTTP_CAINFO",
    `${folder}/${TRUST_FILES.all}`,
  ),
  ...all("NODE_EXTRA_CA_CERTS DENO_CERT", `${folder}/${TRUST_FILES.extra}`),
  ...all("npm_config_fetch_timeout YARN_HTTP_TIMEOUT", PATIENCE_MS),
  ...all("PIP_DEFAULT_TIMEOUT PIP_TIMEOUT UV_HTTP_TIMEOUT CARGO_HTTP_TIMEOUT", PATIENCE_MS / 1000),
  // What tools do by the way would each raise a request.
  ...all("npm_config_audit npm_config_fund npm_config_update_notifier YARN_ENABLE_TELEMETRY", "false"),
  ...all("DO_NOT_TRACK NO_UPDATE_NOTIFIER PIP_DISABLE_PIP_VERSION_CHECK DENO_NO_UPDATE_CHECK CHECKPOINT_DISABLE", 1),
  ...all("NEXT_TELEMETRY_DISABLED NUXT_TELEMETRY_DISABLED ASTRO_TELEMETRY_DISABLED GATSBY_TELEMETRY_DISABLED", 1),
  ...all("TURBO_TELEMETRY_DISABLED STORYBOOK_DISABLE_TELEMETRY DOTNET_CLI_TELEMETRY_OPTOUT", 1),
  ...all("NG_CLI_ANALYTICS SCARF_ANALYTICS", "false"),
});

/** Adds what leads tools to the proxy. JAVA_TOOL_OPTIONS would reach all of Java, but adds a line to all its output. */
export function withProxyVariables(variables: NodeJS.ProcessEnv, inside: Inside): NodeJS.ProcessEnv {
  const options = Object.entries(javaProperties(inside)).map(([name, value]) => `-D${name}=${value}`);
  // Java takes its home folder from /etc/passwd, and not from HOME. Maven splits its options at spaces.
  if (/^[^\s'"]+$/.test(variables.HOME ?? "")) options.push(`-Duser.home=${variables.HOME}`);
  const extended = (name: string): string => [variables[name] ?? [], options].flat().join(" ");
  return {
    ...variables,
    ...fixedFor(inside),
    MAVEN_OPTS: extended("MAVEN_OPTS"),
    GRADLE_OPTS: extended("GRADLE_OPTS"),
  };
}
