"""MCP, through the official SDK."""
