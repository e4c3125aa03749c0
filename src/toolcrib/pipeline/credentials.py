"""credentials: what the toolkit's requests carry, and what must be masked because of it."""

import os
import re

from msgspec.structs import replace

from toolcrib.core.errors import CallError
from toolcrib.core.http import Request
from toolcrib.pipeline.flight import Flight

_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")


async def credentials(flight: Flight) -> None:
    if flight.headers is not None:  # `preprocess` may have sent a request already
        return
    toolkit, values = flight.toolkit, []

    def from_environment(variable: re.Match[str]) -> str:
        if not (value := os.environ.get(variable[1], "").strip()):
            raise CallError(
                f"The toolkit {toolkit.slug} needs the environment variable {variable[1]}, which is not set.",
                "credential",
            )
        if not value.isprintable():
            raise CallError(
                f"The environment variable {variable[1]} holds a line break, so it cannot be a header.",
                "credential",
            )
        values.append(value)
        return value

    is_offline = flight.call.tape is not None and flight.call.tape.replaying
    flight.headers = (
        {} if is_offline else {k: _VARIABLE.sub(from_environment, v) for k, v in toolkit.headers.items()}
    )
    if values:
        flight.masker = flight.masker.adding(values)


def with_credential(flight: Flight, request: Request) -> Request:
    """The toolkit's headers win over any of the same name that a caller's arguments gave."""
    if not flight.headers:
        return request
    taken = {name.lower() for name in flight.headers}
    return replace(
        request, headers={k: v for k, v in request.headers.items() if k.lower() not in taken} | flight.headers
    )
