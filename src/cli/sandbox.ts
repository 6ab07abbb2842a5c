import { probeSandbox } from "../sandbox/probe";
import { sandboxFolder } from "../store/locations";
import { EXIT, failure } from "./exit";
import { print } from "./print";
import { workspaceOf } from "./workspace";

export async function sandbox(): Promise<void> {
  const { store, roots } = workspaceOf({});
  const probe = await probeSandbox(sandboxFolder(store), roots);
  if (!probe.works) throw failure(`Commands cannot be previewed or contained here. ${probe.problem}`, EXIT.failed);
  print(`The sandbox works, with bubblewrap ${probe.version}.`);
}
