import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { Folder, type Files } from "../../support/folder";
import type { Page } from "./servers";

const ZIP = `import io, sys, zipfile
out = io.BytesIO()
with zipfile.ZipFile(out, "w") as archive:
    for name in sys.argv[1:]: archive.write(name)
sys.stdout.buffer.write(out.getvalue())`;

function archive(format: "tar" | "zip", files: Files) {
  const folder = new Folder(mkdtempSync(path.join(tmpdir(), "assent-package-")));
  folder.write(files);
  const [program, ...words] = format === "tar" ? ["tar", "cz"] : ["python3", "-c", ZIP];
  const made = execFileSync(program!, [...words, ...Object.keys(files)], { cwd: folder.root });
  rmSync(folder.root, { recursive: true });
  return made;
}

// Each gives a registry's pages for one package, whose function doubles a number.

export function npmPackage(base: string, name: string, scripts = {}, files: Files = {}): Record<string, Page> {
  const manifest = { name, version: "1.0.0", scripts };
  const tarball = archive("tar", {
    ...files,
    "package/package.json": JSON.stringify(manifest),
    "package/index.js": "module.exports = (n) => n * 2;\n",
  });
  const [at, file] = [`${new URL(base).pathname}${name}`, `/-/${path.basename(name)}-1.0.0.tgz`];
  const dist = {
    tarball: base + name + file,
    integrity: `sha512-${createHash("sha512").update(tarball).digest("base64")}`,
  };
  const document = { name, "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": { ...manifest, dist } } };
  return { [at]: JSON.stringify(document), [at + file]: tarball };
}

export const WHEEL = "twice-1.0-py3-none-any.whl";

export function wheel() {
  return archive("zip", {
    "twice.py": "def twice(n):\n    return n * 2\n",
    "twice-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: twice\nVersion: 1.0\n",
    "twice-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "twice-1.0.dist-info/RECORD": "",
  });
}

export function cratePages(url: string): Record<string, Page> {
  const crate = archive("tar", {
    "twice-1.0.0/Cargo.toml": '[package]\nname = "twice"\nversion = "1.0.0"\nedition = "2021"\n',
    "twice-1.0.0/src/lib.rs": "pub fn twice(n: u32) -> u32 { n * 2 }\n",
  });
  const cksum = createHash("sha256").update(crate).digest("hex");
  return {
    "/index/config.json": JSON.stringify({ dl: `${url}/crates`, api: url, "auth-required": true }),
    "/index/tw/ic/twice": JSON.stringify({
      name: "twice",
      vers: "1.0.0",
      deps: [],
      cksum,
      features: {},
      yanked: false,
    }),
    "/crates/twice/1.0.0/download": crate,
  };
}

export function goModulePages(): Record<string, Page> {
  const [at, mod] = ["/go/corp.test/twice/@v", "module corp.test/twice\n"];
  return {
    [`${at}/list`]: "v1.0.0\n",
    [`${at}/v1.0.0.info`]: '{"Version":"v1.0.0"}',
    [`${at}/v1.0.0.mod`]: mod,
    [`${at}/v1.0.0.zip`]: archive("zip", {
      "corp.test/twice@v1.0.0/go.mod": mod,
      "corp.test/twice@v1.0.0/twice.go": "package twice\n\nfunc Twice(n int) int { return n * 2 }\n",
    }),
  };
}
