from toolcrib import tool


@tool(read_only=True, args_fixture={"net": 100})
def price_with_tax(net: float, rate: float = 0.19) -> dict[str, float]:
    """Add VAT to a net price."""
    return {"gross": round(net * (1 + rate), 2)}
