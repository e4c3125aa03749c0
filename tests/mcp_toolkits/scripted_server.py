"""An MCP server of the handshake generation, on stdio, that misbehaves on request. Its tools are in tools.json."""

import base64
import json
import os
import sys
import time
from pathlib import Path


def text(words):
    return {"content": [{"type": "text", "text": words}]}


def called(name, arguments):
    with Path("calls.txt").open("a") as calls:
        calls.write(f"{name}\n")
    if name == "die":
        sys.exit(f"out of ink, with {os.environ.get('TOKEN')}")
    if name == "junk":
        print("Debugger listening on nothing", flush=True)
        return text("after the junk")
    if name == "file":
        blob = base64.b64encode(f"key={os.environ.get('TOKEN')};".encode()).decode()
        files = [
            {"uri": "demo://a/key.bin", "blob": blob},
            {"uri": "demo://a/b.txt", "text": "y" * arguments["size"]},
        ]
        return {"content": [{"type": "resource", "resource": file} for file in files]}
    if name == "nonsense":
        return {"content": "not a list"}
    return text(
        json.dumps(
            {"pid": os.getpid(), "parent": os.getppid(), "env": dict(os.environ), "arguments": arguments}
        )
    )


for line in sys.stdin:
    asked = json.loads(line)
    method, params = asked["method"], asked.get("params", {})
    if "id" not in asked or params.get("name") == "hang":
        continue
    if method == "initialize":
        about = {"name": "scripted", "version": "1"}
        answer = {
            "result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}
        }
    elif method == "tools/list":
        tools, at = json.loads(Path("tools.json").read_text()), int(params.get("cursor", 0))
        answer = {
            "result": {"tools": tools[at : at + 2]} | ({"nextCursor": str(at + 2)} if tools[at + 2 :] else {})
        }
    elif method == "tools/call":
        answer = {"result": called(params["name"], params.get("arguments"))}
    else:
        answer = {"error": {"code": -32601, "message": "Method not found"}}
    print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **answer}), flush=True)

if os.environ.get("MODE") == "lingering":
    time.sleep(60)
