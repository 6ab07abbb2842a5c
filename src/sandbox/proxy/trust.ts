import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { rootCertificates } from "node:tls";
import { textOf } from "../../base/files";
import type { UserFiles } from "./registries/user-files";
import { TRUST_FILES } from "./variables";

const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];
const VARIABLES = ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO"];

/** Certificates as PEM. */
export interface Trust {
  readonly all: readonly string[];
  /** Those that the user added to Node's own. */
  readonly extra: readonly string[];
}

/** What the user trusts. `ofTools` are the texts that package managers' settings name. */
export function userTrust(user: UserFiles, ofTools: readonly (string | undefined)[]): Trust {
  const named = [...new Set(VARIABLES.map((name) => user.variables[name]))].map((file) => user.text(file));
  const system = SYSTEM_BUNDLES.reduce<string | undefined>((text, file) => text ?? textOf(file), undefined);
  const extra = [user.text(user.variables.NODE_EXTRA_CA_CERTS), ...ofTools];
  return {
    all: certificatesIn([system ?? rootCertificates.join("\n"), ...named, ...extra]),
    extra: certificatesIn(extra),
  };
}

/** A bundle may also hold a private key, which must stay outside. */
function certificatesIn(texts: readonly (string | undefined)[]): string[] {
  const pattern = /-----BEGIN CERTIFICATE-----[\w\s+/=]+-----END CERTIFICATE-----/g;
  return [...new Set([...new Set(texts)].flatMap((text) => text?.match(pattern) ?? []))];
}

export function pemOf(der: Buffer): string {
  return `-----BEGIN CERTIFICATE-----\n${der.toString("base64").replace(/.{1,64}/g, "$&\n")}-----END CERTIFICATE-----`;
}

/** Has the sandbox trust its own authority too. */
export function writeTrust(folder: string, { all, extra }: Trust, authority: string): void {
  writeFileSync(path.join(folder, TRUST_FILES.all), [authority, ...all, ""].join("\n"));
  writeFileSync(path.join(folder, TRUST_FILES.extra), [authority, ...extra, ""].join("\n"));
  writeFileSync(path.join(folder, TRUST_FILES.java), javaKeyStore([authority, ...all]));
}

/** The JKS format, which every Java reads without a password. */
function javaKeyStore(certificates: readonly string[]): Buffer {
  const [MAGIC, VERSION, TRUSTED_ENTRY] = [0xfeedfeed, 2, 2];
  const number = (value: number, bytes = 4): Buffer => Buffer.from(value.toString(16).padStart(bytes * 2, "0"), "hex");
  const text = (value: string): Buffer[] => [number(value.length, 2), Buffer.from(value)];
  const entries = certificates.flatMap((pem, index) => {
    const der = Buffer.from(pem.split("-----")[2]!, "base64");
    return [number(TRUSTED_ENTRY), ...text(`ca${index}`), number(0, 8), ...text("X.509"), number(der.length), der];
  });
  const body = Buffer.concat([number(MAGIC), number(VERSION), number(certificates.length), ...entries]);
  // The format's check sum, with Java's usual password.
  const sum = createHash("sha1").update(Buffer.from("changeit", "utf16le").swap16()).update("Mighty Aphrodite");
  return Buffer.concat([body, sum.update(body).digest()]);
}
