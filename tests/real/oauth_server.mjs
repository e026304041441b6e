// oidc-provider, set up as a desktop client meets Google, and a Gemini that takes only its live tokens.
import { createServer } from "node:http";
import Provider from "oidc-provider";

const port = Number(process.argv[2]);
const scopes = ["cloud-platform", "generative-language.retriever"].map(
  (name) => `https://www.googleapis.com/auth/${name}`,
);
const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [
    {
      client_id: "echo",
      client_secret: "the-client-secret-of-this-suite",
      application_type: "native",
      token_endpoint_auth_method: "client_secret_post",
      grant_types: ["authorization_code", "refresh_token"],
      redirect_uris: ["http://127.0.0.1/api/google/callback"],
    },
  ],
  scopes,
  pkce: { required: () => true },
  issueRefreshToken: () => true,
  // Stricter than Google: a refresh token that is used twice revokes the whole grant.
  rotateRefreshToken: true,
  features: { revocation: { enabled: true } },
  routes: { revocation: "/revoke" },
});

const seen = { refreshes: 0, revoked: 0 };
let lastToken;
provider.on("grant.success", ({ oidc }) => (seen.refreshes += oidc.params.grant_type === "refresh_token"));
provider.on("grant.revoked", () => (seen.revoked += 1));

async function gemini(request, response) {
  const token = await provider.AccessToken.find(request.headers.authorization?.slice("Bearer ".length));
  if (!token || token.scope !== scopes.join(" ")) {
    return response.writeHead(401).end(JSON.stringify({ error: { code: 401, message: "Unknown token." } }));
  }
  lastToken = token;
  const content = { role: "model", parts: [{ text: `Hello, ${token.accountId}.` }] };
  response.end(`data: ${JSON.stringify({ candidates: [{ content, finishReason: "STOP" }] })}\n\n`);
}

const oauth = provider.callback();
createServer(async (request, response) => {
  if (request.url.startsWith("/v1beta/")) return gemini(request, response);
  if (!request.url.startsWith("/suite/")) return oauth(request, response);
  if (request.url === "/suite/withdraw") await (await provider.Grant.find(lastToken.grantId)).destroy();
  if (request.url !== "/suite/seen") await lastToken.destroy();
  response.end(JSON.stringify(seen));
}).listen(port, "127.0.0.1");
