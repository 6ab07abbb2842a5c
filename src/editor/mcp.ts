import * as vscode from "vscode";
import type { Project } from "../engine/project";
import type { SignInStore } from "../tools/mcp/sign-in-store";
import { registerCommands } from "./commands";

const slotOf = (address: string): string => `mcp ${address}`;

export function signInSecrets({ secrets }: vscode.ExtensionContext): SignInStore {
  return {
    get: (address) => secrets.get(slotOf(address)),
    set: (address, text) => (text ? secrets.store(slotOf(address), text) : secrets.delete(slotOf(address))),
    howToSignIn: () => "Assent: Sign In to an MCP Server",
  };
}

export function mcpCommands(project: Project): vscode.Disposable {
  return registerCommands({
    signInToMcp: async () => (await import("./mcp-sign-in")).signIn(project),
    signOutOfMcp: async () => (await import("./mcp-sign-in")).signOut(project),
  });
}
