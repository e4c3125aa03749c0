// Drives a tool-router session through Composio's SDK, which checks each reply, and prints what it saw.
import { Composio } from "@composio/core";

const composio = new Composio({ allowTracking: false, disableVersionCheck: true });
const session = await composio.create("ann", { toolkits: ["shop", "mail"], mcp: true });
const found = await session.search({ query: "look up an order" });
const result = await session.execute(found.results[0].primaryToolSlugs[0], { id: 7 });
console.log(
  JSON.stringify({
    tools: (await session.tools()).length,
    path: result.data.path,
    toolkits: (await session.toolkits()).items.map((toolkit) => toolkit.slug),
    link: (await session.authorize("mail")).redirectUrl,
  }),
);
