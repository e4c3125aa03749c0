import pytest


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
    """Scripts the configured model: each answer is its text, or its whole message. Gives what it was asked."""
    monkeypatch.setenv("TOOLCRIB_LLM_BASE_URL", f"{upstream.url}/v1")
    monkeypatch.setenv("TOOLCRIB_LLM_MODEL", "scripted")

    def script(*answers):
        left, asked = list(answers), []

        def reply(seen):
            asked.append(seen.json)
            answer = left.pop(0)
            message = {"role": "assistant", **(answer if isinstance(answer, dict) else {"content": answer})}
            choice = {
                "index": 0,
                "message": message,
                "finish_reason": "tool_calls" if "tool_calls" in message else "stop",
            }
            return {
                "id": f"r{len(asked)}",
                "object": "chat.completion",
                "created": 1,
                "model": "scripted",
                "choices": [choice],
            }

        upstream.on("POST /v1/chat/completions", reply)
        return asked

    return script
