"""What the doors need to know of the kinds of secret in order to ask for one. It opens no store."""

from toolcrib.credentials.key_file import new_key
from toolcrib.credentials.kind import KINDS, check_open_fields, kind_named, parse_value

__all__ = ["KINDS", "check_open_fields", "kind_named", "new_key", "parse_value"]
