"""Shorter names for tools, for MCP clients that limit a server's name and a tool's name together."""

import hashlib

REFUSED_FROM = 60  # characters in the two names
_HASH_CHARACTERS = 6


def short_name(slug: str, most: int | None) -> str:
    """It depends on the slug alone, so no other tool's coming or going changes it."""
    if most is None or len(slug) <= most:
        return slug
    # The start of a slug has its toolkit and its verb, and the end has what sets it apart from its neighbours.
    room = most - _HASH_CHARACTERS - 2
    start, end = slug[: room // 2].rstrip("_-"), slug[len(slug) - (room - room // 2) :].lstrip("_-")
    return f"{start}_{end}_{hashlib.sha256(slug.lower().encode()).hexdigest()[:_HASH_CHARACTERS]}"
