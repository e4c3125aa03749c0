"""Plain words to arguments on 30 BFCL items, with llama.cpp. BENCH_GGUF names the model's file."""

import json
import os
import re
import shutil
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress

from harness import HERE, Figure

from toolcrib import Tool, Toolcrib

ITEMS = HERE.parents[1] / "shared" / "search" / "arguments.jsonl"


@contextmanager
def endpoint(model):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = f"--host 127.0.0.1 --port {port} -t 1 -np 1 -c 2048 -n 128 --jinja --cache-ram 0".split()
    with subprocess.Popen(["llama-server", "-m", model, *flags], stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
                    break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def matches(value, accepted):
    """BFCL's rule: texts are compared without case, spaces and some punctuation."""
    if isinstance(accepted, dict):
        return (
            isinstance(value, dict)
            and value.keys() <= accepted.keys()
            and all(
                any(matches(value[name], choice) for choice in choices) if name in value else "" in choices
                for name, choices in accepted.items()
            )
        )
    if isinstance(accepted, list):
        return isinstance(value, list) and len(value) == len(accepted) and all(map(matches, value, accepted))
    if isinstance(accepted, str) and isinstance(value, str):
        ours, theirs = (
            re.sub(r"[ ,./\-_*^]", "", text).lower().replace("'", '"') for text in (value, accepted)
        )
        return ours == theirs
    return value == accepted


def measure():
    if not (shutil.which("llama-server") and (model := os.environ.get("BENCH_GGUF"))):
        print("  Not run: it needs llama-server on PATH, and BENCH_GGUF.")
        return
    valid = right = 0
    with endpoint(model) as url:
        os.environ |= {"TOOLCRIB_LLM_BASE_URL": url, "TOOLCRIB_LLM_MODEL": "local"}
        for item in map(json.loads, ITEMS.read_text("utf-8").splitlines()[:30]):
            tool, slug = item["tool"], item["tool"]["name"].replace(".", "_")
            with Toolcrib() as crib:
                crib.register(
                    Tool(slug=slug, description=tool["description"], input_parameters=tool["parameters"]),
                    lambda **arguments: arguments,
                )
                made = crib.generate_inputs(slug, item["query"])
            valid += made.successful
            right += made.successful and matches(made.arguments, item["accepted"])
    yield Figure("valid", valid, "of 30", at_least=30)
    yield Figure("right", right, "of 30", at_least=20)
