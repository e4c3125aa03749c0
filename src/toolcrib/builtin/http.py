from typing import Any, Literal

from toolcrib import CallError, Context, tool

# These decide where a request goes and where it ends, which is not a model's to say.
_FRAMING_HEADERS = {"host", "content-length", "transfer-encoding", "connection", "upgrade"}


@tool
async def http_request(
    url: str,
    ctx: Context,
    method: Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"] = "GET",
    headers: dict[str, str] | None = None,
    body: str | dict[str, Any] | list[Any] | None = None,
) -> dict[str, Any]:
    """Send an HTTP request to one of the allowed domains, and return the reply.

    Args:
        url: The full address, with its query.
        body: Text is sent as it is. An object or a list is sent as JSON.
    """
    if refused := [name for name in headers or {} if name.strip().lower() in _FRAMING_HEADERS]:
        raise CallError(f"The header {refused[0]} cannot be set.", "invalid_arguments")
    payload: dict[str, Any] = {"content": body} if isinstance(body, str) else {"json": body}
    response = (await ctx.http.request(method, url, headers=headers, **payload)).raise_for_status()
    return {
        "status_code": response.status_code,
        "content_type": response.headers.get("content-type"),
        "body": response.value,
    }
