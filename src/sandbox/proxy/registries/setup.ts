import { cargoSetups } from "./cargo";
import { goSetups } from "./go";
import { javaSetups } from "./java";
import { npmSetups } from "./npm";
import { pythonSetups } from "./python";
import { type Protocol, registryAt, type ToolSetup } from "./registry";
import type { UserFiles } from "./user-files";

const PUBLIC: Record<Protocol, readonly string[]> = {
  npm: ["registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com"],
  python: ["pypi.org/simple", "pypi.org/pypi", "files.pythonhosted.org/packages"],
  cargo: ["index.crates.io", "static.crates.io/crates"],
  go: ["proxy.golang.org", "sum.golang.org"],
  maven: [
    ...["repo.maven.apache.org/maven2", "repo1.maven.org/maven2"],
    ...["plugins.gradle.org/m2", "plugins-artifacts.gradle.org", "services.gradle.org/distributions"],
  ],
};

/** The public registries, and all that the user's tools are set up for. */
export async function readToolSetup(user: UserFiles): Promise<Required<ToolSetup>> {
  const readers = [npmSetups, pythonSetups, cargoSetups, goSetups, javaSetups];
  const setups = (await Promise.all(readers.map(async (read) => read(user)))).flat();
  const known = Object.entries(PUBLIC).flatMap(([protocol, places]) =>
    places.flatMap((place) => registryAt(protocol as Protocol, `https://${place}`)),
  );
  const registries = [...setups.flatMap((setup) => setup.registries), ...known].map((registry) => ({
    ...registry,
    isPublic: known.some(({ url }) => url.origin === registry.url.origin),
  }));
  return {
    registries,
    files: Object.fromEntries(setups.flatMap(({ files = {} }) => Object.entries(files))),
    variables: Object.fromEntries(setups.flatMap(({ variables = {} }) => Object.entries(variables))),
    certificates: setups.flatMap(({ certificates = [] }) => certificates),
  };
}
