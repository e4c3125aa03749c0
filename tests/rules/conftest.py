import pytest

from support.rules import PAYMENTS


@pytest.fixture
def pay(workspace, upstream):
    """Writes the toolkit `pay`, with further keys of its own and of its tools."""

    def write(tools=None, **keys):
        written = {
            slug: PAYMENTS.get(slug, {}) | (tools or {}).get(slug, {}) for slug in PAYMENTS | (tools or {})
        }
        file = {
            "toolkits": {"pay": {"base_url": upstream.url, **keys}},
            "tools": {slug: {"toolkit": "pay", "description": slug} | tool for slug, tool in written.items()},
        }
        return workspace.write({"tools/pay.json": file})

    return write
