"""The server: REST, MCP and the portal, behind one gate."""
