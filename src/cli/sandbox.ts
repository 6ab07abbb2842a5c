import { sandboxText } from "../present/sandbox";
import { probeSandbox } from "../sandbox/probe";
import { sandboxFolder } from "../store/locations";
import { EXIT, failure } from "./exit";
import { print } from "./print";
import { workspaceOf } from "./workspace";

export async function sandbox(): Promise<void> {
  const { store, roots } = workspaceOf({});
  const probe = await probeSandbox(sandboxFolder(store), roots);
  if (probe.backEnd === "none") throw failure(sandboxText(probe), EXIT.failed);
  print(sandboxText(probe));
}
