// Lists every toolkit's tools through Composio's SDK, which checks each schema, and prints how many there were.
import { Composio } from "@composio/core";

const composio = new Composio({ allowTracking: false, disableVersionCheck: true });
const counts = {};
for (const { slug } of await composio.toolkits.get({})) {
  counts[slug] = (await composio.tools.getRawComposioTools({ toolkits: [slug] })).length;
}
console.log(JSON.stringify(counts));
