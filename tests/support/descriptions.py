"""Small descriptions in memory, the public ones on disk, and arguments that fit a schema."""

import json
import re
from pathlib import Path

from support.outside import shared
from toolcrib.openapi.description import load_description
from toolcrib.openapi.importer import import_tools


def load(files, entry="a/b/c/api.json", **options):
    """`files` maps each location to its data or its bytes."""

    def read(location):
        if location not in files:
            raise FileNotFoundError(2, "No such file")
        content = files[location]
        return content if isinstance(content, bytes) else json.dumps(content).encode()

    return load_description(entry, read, **options)


def imported(paths, slugs=None, **keys):
    document = {"openapi": "3.0.3", "paths": paths, **keys}
    return import_tools(load({"a/b/c/api.json": document}), "api", slugs=slugs or {})


def posting(schema, media_type="application/json"):
    return {"/x": {"post": {"requestBody": {"content": {media_type: {"schema": schema}}}}}}


def public_descriptions():
    folder = shared("specs")
    names = re.findall(r"^\| `([^`]+)`", (folder / "README.md").read_text("utf-8"), re.MULTILINE)
    return {
        name: load_description((folder / name).as_posix(), lambda p: Path(p).read_bytes()) for name in names
    }


def example(schema, root, rng, depth=0):
    """A value of the schema's shape. Patterns and bounds are not heeded."""
    if "$ref" in schema:
        return example(root["$defs"][schema["$ref"].rpartition("/")[2]], root, rng, depth)
    if schema.get("file_uploadable"):
        return {"name": "a.txt", "mimetype": "text/plain", "content_base64": "aGk="}
    if choices := [choice for choice in schema.get("enum", ()) if choice not in ("", None)]:
        return rng.choice(choices)
    if "const" in schema:
        return schema["const"]
    if "anyOf" in schema and "properties" not in schema and depth < 8:
        branches = [branch for branch in schema["anyOf"] if branch.get("type") != "null"] or schema["anyOf"]
        return example(rng.choice(branches), root, rng, depth + 1)
    kind = schema.get("type", "string")
    kind = kind if isinstance(kind, str) else min(kind, key=lambda name: name == "null")
    if kind == "object":
        members = schema.get("properties", {})
        wanted = [name for name in members if depth < 3 or (depth < 8 and name in schema.get("required", ()))]
        return (
            {name: example(members[name], root, rng, depth + 1) for name in wanted} if members else {"k": "v"}
        )
    if kind == "array":
        return [example(schema.get("items", {}), root, rng, depth + 1) for _ in range(depth < 6)]
    return {"string": "a b/é&", "integer": 3, "number": 1.5, "boolean": True, "null": None}[kind]
