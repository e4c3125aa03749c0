"""Sign-in for MCP clients and through a company's provider, and links that connect an account."""
