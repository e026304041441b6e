// Run inside n8n's container by setup.sh: makes n8n's owner if there is none, and prints a new API key.
const { OWNER_EMAIL: email, OWNER_PASSWORD: password, N8N_PORT: port = 5678 } = process.env;
let cookie = "";

async function call(path, body) {
  const response = await fetch(`http://127.0.0.1:${port}/rest/${path}`, {
    method: body ? "POST" : "GET",
    headers: { "content-type": "application/json", cookie },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`n8n answered ${path} with ${response.status}: ${await response.text()}`);
  cookie = response.headers.getSetCookie()[0]?.split(";")[0] ?? cookie;
  return (await response.json()).data;
}

const { userManagement } = await call("settings");
if (userManagement.showSetupOnFirstLoad) {
  await call("owner/setup", { email, password, firstName: "ECHO", lastName: "Owner" });
}
await call("login", { emailOrLdapLoginId: email, password });
const scopes = await call("api-keys/scopes");
const key = await call("api-keys", { label: `ECHO ${new Date().toISOString()}`, scopes, expiresAt: null });
console.log(key.rawApiKey);
