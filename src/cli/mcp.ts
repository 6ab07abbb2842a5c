import { oneLine } from "../base/text";
import { mcpAccounts } from "../engine/mcp-accounts";
import type { ServerAccount } from "../tools/mcp/sign-in";
import { failure } from "./exit";
import type { Flags } from "./flags";
import { open } from "./open";
import { print, tell } from "./print";
import { tellUnreviewed } from "./workspace";

function accountNamed(name: string, flags: Flags): ServerAccount {
  const { project } = open(flags);
  const accounts = mcpAccounts(project);
  const account = accounts.find(({ written }) => written.name === name);
  if (account) return account;
  tellUnreviewed(project.config);
  const names = accounts.map(({ written }) => written.name).join(", ");
  throw failure(`No remote MCP server in use is named ${oneLine(name, 80)}.${names && ` Choose from: ${names}.`}`);
}

export async function login(name: string, flags: Flags): Promise<void> {
  const show = (page: URL): void => {
    tell(`To sign in to ${name}, open this address in a browser on this machine:`);
    print(page.href);
  };
  await accountNamed(name, flags).signIn({ open: show }, new AbortController().signal);
  print(`Signed in to ${name}.`);
}

export async function logout(name: string, flags: Flags): Promise<void> {
  print((await accountNamed(name, flags).signOut()) ? `Signed out of ${name}.` : `You are not signed in to ${name}.`);
}
