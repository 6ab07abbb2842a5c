import { randomUUID } from "node:crypto";
import { once } from "node:events";
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type RequestListener,
  type Server,
  type ServerResponse,
} from "node:http";
import type { AddressInfo } from "node:net";
import { InvalidGrantError, InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import type { OAuthServerProvider } from "@modelcontextprotocol/sdk/server/auth/provider.js";
import { createOAuthMetadata, mcpAuthRouter } from "@modelcontextprotocol/sdk/server/auth/router.js";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import type { OAuthClientInformationFull } from "@modelcontextprotocol/sdk/shared/auth.js";

// Express comes with the SDK, without its types.
type Request = IncomingMessage & { body: unknown };
type Response = ServerResponse & { json(body: object): void };

/** An MCP server with one tool, and on another port the SDK's authorization server, whose person agrees at once. */
export class OAuthServer {
  url = "";
  issuer = "";
  refuses = false;
  /** Takes the place of the sign-in page in the metadata. */
  page: string | undefined;
  readonly accessTokens = new Set<string>();
  readonly refreshTokens = new Set<string>();
  readonly authRequests: IncomingHttpHeaders[] = [];
  readonly mcpRequests: IncomingHttpHeaders[] = [];
  private readonly servers: Server[] = [];

  async start(): Promise<this> {
    const [auth, mcp] = [createMcpExpressApp({ allowedHosts: ["127.0.0.1", "auth.localhost"] }), createMcpExpressApp()];
    const [issuer, origin] = [await this.listen(auth, this.authRequests), await this.listen(mcp, this.mcpRequests)];
    [this.url, this.issuer] = [`${origin}/mcp`, issuer];
    const options = { provider: this.provider(), issuerUrl: new URL(issuer) };
    const metadata = createOAuthMetadata(options);
    auth.get("/.well-known/oauth-authorization-server", (_request: Request, response: Response, next: () => void) =>
      this.page ? response.json({ ...metadata, authorization_endpoint: this.page }) : next(),
    );
    auth.use(mcpAuthRouter(options));
    mcp.get("/about", (_request: Request, response: Response) =>
      response.json({ resource: this.url, authorization_servers: [issuer], scopes_supported: ["read", "write"] }),
    );
    mcp.all("/mcp/moved", (_request: Request, response: Response) =>
      response.writeHead(307, { location: "/mcp" }).end(),
    );
    mcp.use(requireBearerAuth({ verifier: options.provider, resourceMetadataUrl: `${origin}/about` }));
    mcp.all("/mcp", async (request: Request, response: Response) => {
      if (request.method !== "POST") return void response.writeHead(405).end();
      const server = new McpServer({ name: "test", version: "1" });
      server.registerTool("lookup", {}, () => ({ content: [{ type: "text", text: "found" }] }));
      const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
      await server.connect(transport);
      await transport.handleRequest(request, response, request.body);
    });
    return this;
  }

  close(): void {
    for (const server of this.servers) server.close().closeAllConnections();
  }

  private async listen(app: RequestListener, requests: IncomingHttpHeaders[]): Promise<string> {
    const server = createServer((request, response) => (requests.push(request.headers), app(request, response)));
    this.servers.push(server);
    await once(server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  private provider(): OAuthServerProvider {
    const clients = new Map<string, OAuthClientInformationFull>();
    const challenges = new Map<string, string>();
    const issue = (isGranted: boolean, resource: URL | undefined) => {
      if (!isGranted || resource?.href !== this.url)
        throw new InvalidGrantError("It is used up, or for another server");
      const tokens = { access_token: randomUUID(), refresh_token: randomUUID(), token_type: "bearer" };
      this.accessTokens.add(tokens.access_token);
      this.refreshTokens.add(tokens.refresh_token);
      return tokens;
    };
    return {
      clientsStore: {
        getClient: (id) => clients.get(id),
        registerClient: (client: OAuthClientInformationFull) => (clients.set(client.client_id, client), client),
      },
      authorize: async (_client, { codeChallenge, redirectUri, state = "", scopes }, response) => {
        const code = randomUUID();
        challenges.set(code, codeChallenge);
        const agrees = !this.refuses && scopes?.join() === "read,write";
        response.redirect(`${redirectUri}?state=${state}&${agrees ? `code=${code}` : "error=access_denied"}`);
      },
      challengeForAuthorizationCode: async (_client, code) => challenges.get(code) ?? "",
      exchangeAuthorizationCode: async (_client, code, _verifier, _redirect, resource) =>
        issue(challenges.delete(code), resource),
      exchangeRefreshToken: async (_client, token, _scopes, resource) =>
        issue(this.refreshTokens.delete(token), resource),
      verifyAccessToken: async (token) => {
        if (!this.accessTokens.has(token)) throw new InvalidTokenError("It has expired");
        return { token, clientId: "", scopes: [], expiresAt: Date.now() / 1000 + 3600 };
      },
    };
  }
}
