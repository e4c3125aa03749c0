from typing import Any

from toolcrib import Context, tool


@tool(read_only=True, options={"knowledge_base": None, "limit": 5})
def get_knowledge(query: str, ctx: Context) -> dict[str, Any]:
    """Search the knowledge base, and return the best passages with their sources.

    Args:
        query: A question, or the words to look for.
    """
    return {"passages": ctx.knowledge(query, ctx.options["knowledge_base"], ctx.options["limit"])}
