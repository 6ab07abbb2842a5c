import { auth, extractWWWAuthenticateParams, type OAuthClientProvider } from "@modelcontextprotocol/sdk/client/auth.js";
import { fetchWithinOrigin } from "@modelcontextprotocol/sdk/shared/transport.js";
import { networkFailure } from "../../base/errors";
import { oneLine } from "../../base/text";
import { untilAborted, withTimeout } from "../../base/waiting";
import type { WebServer } from "../../config/mcp-servers";
import { listenForRedirect } from "./redirect-listener";
import type { SignIn } from "./saved-sign-in";
import type { SignInStore } from "./sign-in-store";
import { expand } from "./variables";
import { addressOf, fetchOf, requireWebAddress, takesSignIn } from "./web-server";

const TIMEOUT_MS = 600_000;

export interface Browser {
  /** The address at which the browser reaches this machine's listener, where that is another. */
  reach?(listener: string): PromiseLike<string>;
  open(page: URL): PromiseLike<void> | void;
}

/** A remote server that the user configured or accepted. */
export class ServerAccount {
  constructor(
    readonly written: WebServer,
    private readonly root: string | undefined,
    private readonly store: SignInStore,
  ) {}

  /** Only for a person's own action. An earlier sign-in stays unless this one succeeds. */
  async signIn(browser: Browser, stop: AbortSignal): Promise<void> {
    const { server, mask } = expand(this.written, this.root);
    if (!takesSignIn(server)) throw new Error(`${server.name} has an Authorization header. Remove it to sign in.`);
    const late = new Error(`it took more than ${TIMEOUT_MS / 60_000} minutes`);
    try {
      const signIn = await withTimeout(TIMEOUT_MS, late, stop, (signal) => authorize(server, browser, signal));
      await this.store.set(addressOf(server), JSON.stringify(signIn));
    } catch (error) {
      const why = stop.aborted ? "it was cancelled" : networkFailure(error) || (error as Error).name;
      throw new Error(`The sign-in to ${server.name} failed: ${oneLine(mask(why).slice(0, 500), 500)}`, {
        cause: error,
      });
    }
  }

  /** Whether there was a sign-in. */
  async signOut(): Promise<boolean> {
    const address = addressOf(expand(this.written, this.root).server);
    if ((await this.store.get(address)) === undefined) return false;
    await this.store.set(address, undefined);
    return true;
  }
}

/** Registers anew each time, since the listener's port is part of a registration. */
async function authorize(server: WebServer, browser: Browser, signal: AbortSignal): Promise<SignIn> {
  const fetchFn = fetchOf(server, signal);
  // The refusal of a request says where to sign in, and for which scopes.
  const refusal = await fetchWithinOrigin(fetchFn)(server.url, {
    method: "POST",
    headers: { "Content-Type": "application/json", Accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 0, method: "ping" }),
  });
  await refusal.body?.cancel();
  const options = { ...extractWWWAuthenticateParams(refusal), serverUrl: server.url, fetchFn };
  const listener = await listenForRedirect();
  try {
    const redirectUrl = await untilAborted(Promise.resolve(browser.reach?.(listener.url) ?? listener.url), signal);
    const signIn: SignIn = {};
    let verifier = "";
    const provider: OAuthClientProvider = {
      redirectUrl,
      clientMetadata: {
        client_name: "Assent",
        redirect_uris: [redirectUrl],
        grant_types: ["authorization_code", "refresh_token"],
        response_types: ["code"],
        token_endpoint_auth_method: "none",
      },
      state: () => listener.state,
      discoveryState: () => signIn.discovery,
      saveDiscoveryState: (discovery) => void (signIn.discovery = discovery),
      clientInformation: () => signIn.client,
      saveClientInformation: (client) => void (signIn.client = client),
      tokens: () => undefined,
      saveTokens: (tokens) => void (signIn.tokens = tokens),
      codeVerifier: () => verifier,
      saveCodeVerifier: (made) => void (verifier = made),
      async redirectToAuthorization(page) {
        requireWebAddress(page, server);
        signal.throwIfAborted();
        await browser.open(page);
      },
    };
    await untilAborted(auth(provider, options), signal);
    const answer = await untilAborted(listener.answer, signal);
    const authorizationCode = answer.get("code");
    if (!authorizationCode) throw new Error(answer.get("error_description") ?? answer.get("error") ?? "no code came");
    await auth(provider, { ...options, authorizationCode });
    return signIn;
  } finally {
    listener.close();
  }
}
