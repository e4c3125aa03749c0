// Composio's SDK against the workspace of tests/support/depot.py.
import assert from "node:assert/strict";
import { AuthScheme, Composio } from "@composio/core";

const composio = new Composio({ allowTracking: false, disableVersionCheck: true });
const slugs = async (query) => (await composio.tools.getRawComposioTools(query)).map((tool) => tool.slug);
const run = (slug, body, modifiers) =>
  composio.tools.execute(slug, { arguments: {}, dangerouslySkipVersionCheck: true, ...body }, modifiers);

assert.deepEqual(await slugs({ tools: ["getOrder", "refund"] }), ["getOrder", "refund"]);
assert.deepEqual(await slugs({ toolkits: ["depot"], tags: ["orders"] }), ["createOrder", "getOrder"]);
assert.deepEqual(await slugs({ search: "shipping label", limit: 1 }), ["getLabel"]);
const { version } = await composio.tools.getRawComposioToolBySlug("getOrder");
const [shown] = await composio.tools.get("ann", "getOrder", {
  modifySchema: ({ schema }) => ({ ...schema, description: "Reworded." }),
});
assert.equal(shown.function.description, "Reworded.");

const result = await composio.tools.execute(
  "getOrder",
  { userId: "ann", version, arguments: { id: 1 } },
  {
    beforeExecute: ({ params }) => ({ ...params, arguments: { id: 7 } }),
    afterExecute: ({ result }) => ({ ...result, data: { state: result.data.state } }),
  },
);
assert.deepEqual([result.successful, result.data], [true, { state: "paid" }]);
assert.match((await run("getBroken", {})).error, /404/);

assert.ok((await composio.toolkits.get({})).some((toolkit) => toolkit.slug === "mail"));
assert.equal((await composio.toolkits.get("chat")).authConfigDetails[0].mode, "OAUTH2");

const byKey = await composio.authConfigs.create("mail", { type: "use_custom_auth", authScheme: "API_KEY", credentials: {} });
assert.equal((await composio.authConfigs.get(byKey.id)).status, "ENABLED");
assert.ok((await composio.authConfigs.list({ toolkit: "mail" })).items.some((config) => config.id === byKey.id));
const keyed = await composio.connectedAccounts.initiate("tess", byKey.id, { config: AuthScheme.APIKey({ api_key: "tess-key-12345" }) });
const account = await keyed.waitForConnection(5000);
assert.deepEqual((await run("getInbox", { userId: "tess" })).data, { as: "tess" });
const proxied = await composio.tools.proxyExecute({ endpoint: "/inbox", method: "GET", connectedAccountId: account.id });
assert.deepEqual([proxied.status, proxied.data], [200, { as: "tess" }]);

const linked = await composio.connectedAccounts.link("uma", byKey.id);
await fetch(linked.redirectUrl, { method: "POST", body: new URLSearchParams({ api_key: "uma-key-12345" }) });
assert.equal((await linked.waitForConnection(5000)).status, "ACTIVE");

const byOAuth = await composio.authConfigs.create("chat", { type: "use_composio_managed_auth" });
const request = await composio.connectedAccounts.initiate("tess", byOAuth.id);
assert.match(await (await fetch(request.redirectUrl)).text(), /Connected/);
await request.waitForConnection(5000);
assert.deepEqual((await run("getRooms", { userId: "tess" })).data, { as: "granted" });
assert.equal((await composio.connectedAccounts.list({ userIds: ["tess"] })).items.length, 2);

await composio.connectedAccounts.delete(account.id);
for (const config of [byKey, byOAuth]) await composio.authConfigs.delete(config.id);
console.log("done");
