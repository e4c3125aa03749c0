"""Reading keys and certificates as people paste them. A fault is worded to follow "its key", and repeats nothing."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes

_BLOCK = re.compile(r"-----BEGIN ([A-Z0-9 ]+)-----([^-]*(?:-(?!----)[^-]*)*)-----END \1-----")


def tidy_pem(text: str, holding: str = "") -> str:
    """Its blocks alone, with the line breaks that an env file, JSON or a one-line field has lost."""
    blocks = []
    for label, body in (block for block in _BLOCK.findall(text) if holding in block[0]):
        data = "".join(body.replace("\\n", " ").replace("\\r", " ").split())
        lines = (data[start : start + 64] for start in range(0, len(data), 64))
        blocks.append("\n".join([f"-----BEGIN {label}-----", *lines, f"-----END {label}-----", ""]))
    return "".join(blocks)


@lru_cache(maxsize=64)
def private_key(text: str) -> "PrivateKeyTypes":
    """Raises ValueError."""
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    if "ENCRYPTED PRIVATE KEY" in text or "Proc-Type: 4,ENCRYPTED" in text:
        raise ValueError("holds an encrypted key. Decrypt it first, as with `openssl pkey -in FILE`")
    if "OPENSSH PRIVATE KEY" in text:
        raise ValueError("holds a key in OpenSSH's format. Convert it with `ssh-keygen -p -m pkcs8 -f FILE`")
    if "PRIVATE KEY-----" not in text:
        raise ValueError("holds no private key in PEM form, which begins with -----BEGIN PRIVATE KEY-----")
    try:
        return load_pem_private_key(tidy_pem(text, "PRIVATE KEY").encode(), None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise ValueError("holds a private key that is damaged, or was not copied completely") from None
