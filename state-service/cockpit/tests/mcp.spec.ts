import { expect, expectAccessible, openPanel, photograph, test } from "./support";
import { serve } from "./support/server";

test.use({ settings: { ECHO_HTTP_ALLOW: "127.0.0.1" } });

/** An MCP server that is its own OAuth server, and whose user agrees at once. */
async function startService() {
  const service = await serve((request, text, response) => {
    const url = new URL(request.url ?? "", service.url);
    const json = (value: object) =>
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(value));
    const [authorize, token, register] = ["authorize", "token", "register"].map(
      (path) => `${service.url}/${path}`,
    );
    switch (url.pathname) {
      case "/.well-known/oauth-authorization-server":
        return json({
          issuer: service.url,
          authorization_endpoint: authorize,
          token_endpoint: token,
          registration_endpoint: register,
        });
      case "/register":
        return json({ client_id: "echo", redirect_uris: [] });
      case "/authorize": {
        const location = `${url.searchParams.get("redirect_uri")}?code=1&state=${url.searchParams.get("state")}`;
        return response.writeHead(302, { location }).end();
      }
      case "/token":
        return json({ access_token: "the-access-token", token_type: "Bearer" });
    }
    if (url.pathname !== "/mcp") return response.writeHead(404).end();
    if (!request.headers.authorization)
      return response.writeHead(401, { "www-authenticate": "Bearer" }).end();
    const { id, method } = JSON.parse(text);
    if (id === undefined) return response.writeHead(202).end();
    const opening = {
      protocolVersion: "2025-06-18",
      capabilities: {},
      serverInfo: { name: "tickets", version: "1" },
    };
    const tools = [{ name: "find_ticket", inputSchema: { type: "object" } }];
    json({ jsonrpc: "2.0", id, result: method === "initialize" ? opening : { tools } });
  });
  return service;
}

test("a service is added, signed in to and removed", async ({ cockpit, context }) => {
  const service = await startService();
  const drawer = await openPanel(cockpit, "mcp");
  await drawer.getByRole("button", { name: "Add" }).click();
  await cockpit.getByLabel("Name").fill("tickets");
  await cockpit.getByLabel("Address").fill(`${service.url}/mcp`);
  await cockpit.getByLabel("What it is for").fill("The help desk");
  await photograph(cockpit, "mcp-form");
  await cockpit.getByRole("button", { name: "Save" }).click();

  await drawer.getByRole("button", { name: "Connect" }).click();
  const opened = context.waitForEvent("page");
  await cockpit.getByRole("link", { name: service.host }).click();
  await expect((await opened).locator("body")).toContainText("ECHO is signed in to tickets");
  await cockpit.bringToFront();
  await photograph(cockpit, "mcp-sign-in");
  await cockpit.getByRole("button", { name: "I have signed in" }).click();
  await expect(drawer.getByText("Connected")).toBeVisible();
  await expectAccessible(cockpit);
  await photograph(cockpit, "mcp");

  await drawer.getByRole("button", { name: "Remove" }).click();
  await cockpit.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await expect(drawer.getByRole("listitem")).toHaveCount(1);
  await service.close();
});
