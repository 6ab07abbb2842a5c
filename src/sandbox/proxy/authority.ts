import { createHash, generateKeyPairSync, type KeyObject, randomBytes, sign } from "node:crypto";
import { isIP } from "node:net";
import { createSecureContext, type SecureContext } from "node:tls";
import { AsnConvert, OctetString } from "@peculiar/asn1-schema";
import * as x509 from "@peculiar/asn1-x509";
import { pemOf } from "./trust";

const DAY_MS = 86_400_000;
const COMMON_NAME = "2.5.4.3";
const ECDSA_WITH_SHA256 = "1.2.840.10045.4.3.2";

const newKeys = (): { publicKey: KeyObject; privateKey: KeyObject } =>
  generateKeyPairSync("ec", { namedCurve: "prime256v1" });

/** A certificate authority that only one sandbox trusts. Its key is never written anywhere. */
export class Authority {
  /** As PEM. */
  readonly certificate: string;
  private readonly name = `Assent sandbox ${randomBytes(4).toString("hex")}`;
  private readonly keys = newKeys();
  private readonly contexts = new Map<string, SecureContext>();

  constructor() {
    this.certificate = this.issue(this.name, this.keys.publicKey, [
      extension(x509.id_ce_basicConstraints, new x509.BasicConstraints({ cA: true }), true),
      extension(x509.id_ce_keyUsage, new x509.KeyUsage(x509.KeyUsageFlags.keyCertSign), true),
    ]);
  }

  /** A key and a certificate for a server with these names or addresses. */
  identityFor(...hosts: string[]): { key: string; cert: string } {
    const { publicKey, privateKey } = newKeys();
    const names = hosts.map((host) => new x509.GeneralName(isIP(host) ? { iPAddress: host } : { dNSName: host }));
    const keyIdentifier = new x509.KeyIdentifier(identifierOf(this.keys.publicKey));
    const cert = this.issue("Assent proxy", publicKey, [
      extension(x509.id_ce_subjectAltName, new x509.SubjectAlternativeName(names)),
      extension(x509.id_ce_extKeyUsage, new x509.ExtendedKeyUsage([x509.id_kp_serverAuth])),
      // Python 3.13 and newer insist on it.
      extension(x509.id_ce_authorityKeyIdentifier, new x509.AuthorityKeyIdentifier({ keyIdentifier })),
    ]);
    return { key: privateKey.export({ type: "pkcs8", format: "pem" }).toString(), cert };
  }

  contextFor(host: string): SecureContext {
    if (!this.contexts.has(host)) this.contexts.set(host, createSecureContext(this.identityFor(host)));
    return this.contexts.get(host)!;
  }

  private issue(subject: string, key: KeyObject, extensions: x509.Extension[]): string {
    const algorithm = new x509.AlgorithmIdentifier({ algorithm: ECDSA_WITH_SHA256 });
    const identifier = extension(x509.id_ce_subjectKeyIdentifier, new x509.SubjectKeyIdentifier(identifierOf(key)));
    const tbsCertificate = new x509.TBSCertificate({
      version: x509.Version.v3,
      // The first byte keeps the number positive.
      serialNumber: Uint8Array.of(1, ...randomBytes(15)).buffer,
      signature: algorithm,
      issuer: nameOf(this.name),
      subject: nameOf(subject),
      validity: new x509.Validity({
        notBefore: new Date(Date.now() - DAY_MS),
        notAfter: new Date(Date.now() + 365 * DAY_MS),
      }),
      subjectPublicKeyInfo: AsnConvert.parse(key.export({ type: "spki", format: "der" }), x509.SubjectPublicKeyInfo),
      extensions: new x509.Extensions([...extensions, identifier]),
    });
    const signature = sign("sha256", Buffer.from(AsnConvert.serialize(tbsCertificate)), this.keys.privateKey);
    const signatureValue = Uint8Array.from(signature).buffer;
    const certificate = new x509.Certificate({ tbsCertificate, signatureAlgorithm: algorithm, signatureValue });
    return pemOf(Buffer.from(AsnConvert.serialize(certificate)));
  }
}

function extension(extnID: string, value: unknown, critical = false): x509.Extension {
  return new x509.Extension({ extnID, critical, extnValue: new OctetString(AsnConvert.serialize(value)) });
}

function nameOf(utf8String: string): x509.Name {
  const name = new x509.AttributeTypeAndValue({ type: COMMON_NAME, value: new x509.AttributeValue({ utf8String }) });
  return new x509.Name([new x509.RelativeDistinguishedName([name])]);
}

function identifierOf(key: KeyObject): Uint8Array {
  const digest = createHash("sha256").update(key.export({ type: "spki", format: "der" }));
  return Uint8Array.from(digest.digest().subarray(0, 20));
}
