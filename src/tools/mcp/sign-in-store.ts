import path from "node:path";
import { isRecord } from "../../base/records";
import { JsonFile } from "../../store/json-file";

/** Where a front end keeps sign-ins, each as text under its server's address. */
export interface SignInStore {
  get(address: string): PromiseLike<string | undefined>;
  /** Undefined deletes it. */
  set(address: string, text: string | undefined): PromiseLike<void>;
  /** What a person does at this front end to sign in to that server. */
  howToSignIn(server: string): string;
}

/** For the command line and the library. All in the store is secret to the agent, and closed to the sandbox. */
export function signInFile(store: string): SignInStore {
  const file = new JsonFile<{ servers: Record<string, string | undefined> }>(path.join(store, "sign-ins.json"), {
    version: 1,
    empty: { servers: {} },
    fits: ({ servers }) => isRecord(servers) && Object.values(servers).every((text) => typeof text === "string"),
  });
  return {
    get: (address) => Promise.resolve(file.read().servers[address]),
    set: (address, text) => file.update(({ servers }) => ({ servers: { ...servers, [address]: text } })),
    howToSignIn: (server) => `assent mcp login ${server}`,
  };
}
