import { probeSandbox } from "../sandbox/probe";
import { sandboxFolder, storeHome } from "../store/locations";
import { EXIT, failure } from "./exit";
import { print } from "./print";

export async function sandbox(): Promise<void> {
  const probe = await probeSandbox(sandboxFolder(storeHome()));
  if (!probe.works) throw failure(`Commands cannot be previewed or contained here. ${probe.problem}`, EXIT.failed);
  print(`The sandbox works, with bubblewrap ${probe.version}.`);
}
