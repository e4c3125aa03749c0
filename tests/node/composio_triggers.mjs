// Composio's TypeScript SDK on triggers. The arguments are the server, a key, a user and one delivery.
import { Composio } from "@composio/core";

const [baseURL, apiKey, user, delivery] = process.argv.slice(2);
const { triggers } = new Composio({ apiKey, baseURL, allowTracking: false, disableVersionCheck: true });

const types = (await triggers.listTypes({ toolkits: ["own"] })).items.map((type) => type.slug);
const { triggerId } = await triggers.create(user, "github", { triggerConfig: { team: "red" } });
const count = async () => (await triggers.listActive({ triggerIds: [triggerId] })).items.length;
const active = [await count()];
for (const change of ["disable", "enable", "delete"]) {
  await triggers[change](triggerId);
  active.push(await count());
}
const { payload } = await triggers.verifyWebhook(JSON.parse(delivery));
console.log(JSON.stringify({ types, active, payload: payload.payload }));
