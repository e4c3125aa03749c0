"""validate, preprocess and fix: from what the caller gave to what is sent."""

import time
from copy import deepcopy
from typing import Any

from toolcrib.core.errors import CallError
from toolcrib.core.validation import Validator
from toolcrib.pipeline.code import call_hook, plain
from toolcrib.pipeline.credentials import credentials
from toolcrib.pipeline.flight import Flight


async def given_arguments(flight: Flight, text: str) -> Any:
    """The tool's time starts once the model has answered."""
    from toolcrib.pipeline.words import arguments_from

    if flight.call.arguments:
        raise CallError("Give arguments or text, not both.", "invalid_arguments")
    arguments = await arguments_from(text, flight.tool, flight.services.http)
    flight.deadline += time.monotonic() - flight.started
    return arguments


def validate(flight: Flight, given: Any) -> None:
    tool = flight.tool
    if (
        tool.fixed
        and isinstance(given, dict)
        and (refused := [n for n in tool.fixed if given.get(n) is not None])
    ):
        message = f"Invalid arguments. {', '.join(refused)}: this is fixed and cannot be given. Leave it out."
        raise CallError(message, "invalid_arguments")
    if tool.fixed and isinstance(given, dict):
        given = {name: value for name, value in given.items() if name not in tool.fixed}
    flight.arguments = flight.memo("validator", lambda: Validator(tool.input_parameters)).check(given)


async def preprocess(flight: Flight, reference: str) -> None:
    if flight.tool.secrets:
        await credentials(flight)
    arguments = deepcopy(flight.arguments | flight.tool.fixed)
    returned = await call_hook(flight, reference, arguments)
    if not isinstance(returned, dict | None):
        raise CallError(
            f"The tool's preprocess returned {type(returned).__name__}, not the arguments as a dict."
        )
    flight.arguments = plain(arguments if returned is None else returned)


def fix(flight: Flight) -> None:
    """After `preprocess`, so that no code can undo it."""
    if flight.tool.fixed:
        flight.arguments = flight.arguments | deepcopy(flight.tool.fixed)
