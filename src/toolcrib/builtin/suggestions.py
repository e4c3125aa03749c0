from typing import Annotated

from pydantic import Field

from toolcrib import tool

Suggestion = Annotated[str, Field(min_length=1, max_length=200)]


@tool(read_only=True)
async def set_suggestions(
    suggestions: Annotated[list[Suggestion], Field(max_length=10)],
) -> dict[str, list[str]]:
    """Offer the user a few short replies to choose from next, worded as the user would say them."""
    return {"suggestions": suggestions}
