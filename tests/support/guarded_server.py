"""A FastMCP server that demands OAuth. It prints its URL. Each sign-in is another user's, and needs no page."""

import socket

import uvicorn
from fastmcp import FastMCP
from fastmcp.server.auth.providers.in_memory import InMemoryOAuthProvider
from fastmcp.server.dependencies import get_access_token
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions

listening = socket.create_server(("127.0.0.1", 0))
url = f"http://127.0.0.1:{listening.getsockname()[1]}"


class Provider(InMemoryOAuthProvider):
    async def authorize(self, client, params):
        assert params.resource == f"{url}/mcp" and params.scopes == ["notes"]
        return await super().authorize(client, params)


provider = Provider(
    base_url=url,
    client_registration_options=ClientRegistrationOptions(enabled=True, valid_scopes=["notes"]),
    revocation_options=RevocationOptions(enabled=True),
    required_scopes=["notes"],
)
guarded = FastMCP("Guarded", auth=provider)


@guarded.tool
def whoami() -> dict:
    """Say who is calling."""
    token = get_access_token()
    return {"user": list(provider.clients).index(token.client_id), "token": token.token}


@guarded.tool
def lapse() -> dict:
    """End the caller's access token, and keep their refresh token."""
    del provider.access_tokens[get_access_token().token]
    return {"refresh_tokens": len(provider.refresh_tokens)}


if __name__ == "__main__":
    print(f"{url}/mcp", flush=True)
    uvicorn.Server(uvicorn.Config(guarded.http_app(), log_level="error")).run([listening])
