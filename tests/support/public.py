"""A server to which loopback is a public address, since tests reach no other."""

CODE = """
import toolcrib.core.addresses as addresses

real = addresses._kind
addresses._kind = lambda address: "public" if address.is_loopback else real(address)
"""


def loopback_as_public(folder):
    """The environment for such a server."""
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(CODE)
    return {"PYTHONPATH": str(folder)}
