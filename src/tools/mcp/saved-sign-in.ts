import {
  UnauthorizedError,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
} from "@modelcontextprotocol/sdk/client/auth.js";
import * as errors from "@modelcontextprotocol/sdk/server/auth/errors.js";
import type { OAuthClientInformationMixed, OAuthTokens } from "@modelcontextprotocol/sdk/shared/auth.js";
import type { FetchLike } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { SignInStore } from "./sign-in-store";

export interface SignIn {
  /** Kept, so that the server cannot later send a refresh token elsewhere. */
  discovery?: OAuthDiscoveryState;
  client?: OAuthClientInformationMixed;
  tokens?: OAuthTokens;
}

const REFUSALS = [
  UnauthorizedError,
  errors.InvalidGrantError,
  errors.InvalidClientError,
  errors.UnauthorizedClientError,
];

export function needsSignIn(error: unknown): boolean {
  return REFUSALS.some((refusal) => error instanceof refusal);
}

/**
 * Uses and refreshes a saved sign-in, and never begins one. Each use reads the store, and refused tokens are not
 * deleted: another window may have refreshed them just before, and the SDK's second try then finds the new ones.
 */
export function savedSignIn(address: string, store: SignInStore): OAuthClientProvider {
  const read = async (): Promise<SignIn | undefined> =>
    (JSON.parse((await store.get(address)) ?? "null") as SignIn | null) ?? undefined;
  const refuse = (): never => {
    throw new UnauthorizedError();
  };
  return {
    // Without one, the SDK would try a grant that involves no person.
    redirectUrl: "http://127.0.0.1/",
    clientMetadata: { redirect_uris: [] },
    discoveryState: async () => (await read())?.discovery ?? refuse(),
    clientInformation: async () => (await read())?.client ?? refuse(),
    tokens: async () => (await read())?.tokens,
    saveTokens: async (tokens) => store.set(address, JSON.stringify({ ...((await read()) ?? refuse()), tokens })),
    saveCodeVerifier: refuse,
    codeVerifier: refuse,
    redirectToAuthorization: refuse,
  };
}

/** Long enough for the new tokens to be saved. */
const SHARED_MS = 2000;

/** Calls that run side by side each try to refresh. Many servers end a sign-in whose refresh token comes twice. */
export function refreshingOnce(fetch: FetchLike): FetchLike {
  const refreshes = new Map<string, Promise<Response>>();
  return async (url, init) => {
    const token = init?.body instanceof URLSearchParams && init.body.get("refresh_token");
    if (!token) return fetch(url, init);
    const forget = (): unknown => setTimeout(() => refreshes.delete(token), SHARED_MS).unref();
    if (!refreshes.has(token)) refreshes.set(token, fetch(url, init).finally(forget));
    return (await refreshes.get(token)!).clone();
  };
}
