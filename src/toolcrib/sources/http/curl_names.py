"""What the name of a pasted header or parameter says about its value."""

import re

from toolcrib.openapi.names import upper_snake

_OWNERS = (
    "api|access|auth|oauth|bearer|secret|private|personal|subscription|app|application|client|consumer|developer"
    "|licen[cs]e|master|admin|service|session|security|refresh|id|csrf|xsrf|bot"
)
_CREDENTIAL = re.compile(
    rf"^(key|token)$|(^|_)({_OWNERS})_?(key|token)$"
    r"|api_?key|(^|_)(auth|sig|appid|jwt|pwd|credentials?)$|^session$"
    r"|(secret|password|passwd|signature|authorization)$|access_?key_?id$"
)
_MAY_BE_CREDENTIAL = re.compile(
    r"(key|token|session(_?id)?)$|secret|passw|signature|authorization|credential|auth_(?!email|user)"
)
_POSITION_OR_LABEL = re.compile(
    r"(page|paging|pagination|next|prev|previous|continuation|continue|cursor|sync|delta|resume|start|end|after"
    r"|before|sort|order|group|partition|row|range|cache|routing|project|issue|object|idempotency)_?(key|token)$"
)
_RANDOM = re.compile(r"(?=.*[0-9])(?=.*[A-Za-z])[\w+/=.~-]{20,}")
_PER_REQUEST = re.compile(
    r"idempoten|dedup|repeatability|(request|correlation|trace|span|transaction|message|interaction|invocation)"
    r"_?(id|uuid|key)$|^trace(parent|state)$|^(sentry_trace|baggage|b3)$|trace_context$|nonce$|timestamp$"
    r"|(^|_)(?<!version_)date$|^if_|^(content_)?(range|md5|digest)$|sha_?256$|checksum"
)


def _words(name: str) -> str:
    return upper_snake(name[:200]).lower()


def is_credential(name: str, value: str, *, is_header: bool = False) -> bool:
    """In doubt a header counts as one, since its value would be saved. A parameter's value never is."""
    words = _words(name)
    if _POSITION_OR_LABEL.search(words):
        return False
    if _CREDENTIAL.search(words) or (is_header and words == "cookie"):
        return True
    return bool(_MAY_BE_CREDENTIAL.search(words) and (is_header or _RANDOM.fullmatch(value[:200])))


def is_per_request(header: str) -> bool:
    """Whether a second request must not repeat the value."""
    return bool(_PER_REQUEST.search(_words(header)))
