"""What the doors need to know of the kinds of secret in order to ask for one. It opens no store."""

from toolcrib.credentials.key_file import new_key
from toolcrib.credentials.kind import KINDS, CredentialKind, kind_named, parse_value, stand_in

__all__ = ["KINDS", "CredentialKind", "kind_named", "new_key", "parse_value", "stand_in"]
