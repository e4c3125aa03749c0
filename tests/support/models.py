import json


def calling(*calls):
    """An OpenAI chat message that makes these calls, each a name and its arguments."""
    functions = [
        {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)}
        for name, given in calls
    ]
    return {
        "content": None,
        "tool_calls": [
            {"id": f"call_{n}", "type": "function", "function": f} for n, f in enumerate(functions)
        ],
    }


def script_model(upstream, monkeypatch):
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
