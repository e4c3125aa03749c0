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
