from toolcrib import Context, tool


@tool(read_only=True)
def edition() -> int:
    return 2


@tool(read_only=True, secrets=["key", "token"])
def backwards(ctx: Context) -> dict:
    return {name: ctx.secrets[name][::-1] for name in ("key", "token")}
