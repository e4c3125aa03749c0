"""Tools to put rules on, and a search for what a rule should have hidden."""

import re
import zlib
from contextlib import suppress


def query(**types):
    return [{"name": name, "in": "query", "type": kind} for name, kind in types.items()]


PAYMENTS = {
    "listOrders": {"api": "GET /orders", "parameters": query(customer="string")},
    "refund": {
        "api": "POST /refunds",
        "parameters": query(amount="number", customer="string"),
        "tags": ["money"],
    },
    "addNote": {"api": "POST /notes", "parameters": query(text="string")},
    "closeAccount": {"api": "DELETE /account"},
}


def files_with(root, value):
    """Those that hold it, also where the store compressed it."""

    def holds(content):
        for start in (found.start() for found in re.finditer(b"\x78\x01", content)):
            with suppress(zlib.error):
                if value.encode() in zlib.decompressobj().decompress(content[start : start + 4096]):
                    return True
        return value.encode() in content

    return [path.name for path in root.rglob("*") if path.is_file() and holds(path.read_bytes())]
