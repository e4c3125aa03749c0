"""Sign-in for MCP clients and through a company's provider, and links that connect an account."""

from toolcrib.server.signin.bearer import challenge, verify

__all__ = ["challenge", "verify"]
