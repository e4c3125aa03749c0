"""What every door's answers are turned into."""

import re
from dataclasses import dataclass


class Refused(Exception):
    """The product said no, in an orderly way."""


@dataclass
class Answer:
    """To a call."""

    code: str | None  # "ran" for a success, and None where the door gives no code for a failure
    text: str
    log_id: str | None = None

    @property
    def approval_ids(self):
        return list(dict.fromkeys(re.findall(r"waits for [^(]*\((apr_\w+)\)", self.text)))


def refusal_code(message):
    """For a refusal that comes as an error and has no code."""
    return "unknown_agent" if "There is no agent" in message else message


def shown_arguments(schemas):
    return {
        slug: sorted(schema.get("properties", {}))
        for slug, schema in schemas
        if slug not in ("read_result", "wait_for_event")
    }


def has_payload(row):
    return any(row[name] is not None for name in ("arguments", "request", "reply", "result", "error"))
