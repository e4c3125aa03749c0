"""The resource server's side: telling a client where to sign in."""

from urllib.parse import quote, urlsplit

METADATA_PATH = "/.well-known/oauth-protected-resource"


def sign_in_challenge(resource_url: str) -> str:
    """The `WWW-Authenticate` header of a 401."""
    url = urlsplit(resource_url)
    path = quote(url.path, safe="/@+", errors="replace")
    return f'Bearer resource_metadata="{url.scheme}://{url.netloc}{METADATA_PATH}{path}"'
