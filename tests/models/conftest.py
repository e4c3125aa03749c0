import pytest

from support.models import script_model


@pytest.fixture
def orders(shop):
    """Two tools and an agent that has them both."""
    rows = [{"name": "id", "type": "integer", "required": True}, {"name": "note"}]
    shop.tools(
        getOrder={
            "toolkit": "shop",
            "description": "Look up an order.",
            "api": "GET /orders/{id}",
            "parameters": rows,
        },
        cancelOrder={
            "toolkit": "shop",
            "description": "Cancel an order.",
            "api": "POST /cancel/{id}",
            "parameters": rows,
        },
    )
    return shop.agent(tools=["*"], instructions="Be brief.")


@pytest.fixture
def model(upstream, monkeypatch):
    return script_model(upstream, monkeypatch)
