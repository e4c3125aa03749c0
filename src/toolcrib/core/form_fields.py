"""A value that a person is asked for. Flags, forms and the REST description are all made from these."""

from typing import Literal

from msgspec import Struct

Control = Literal[
    "line", "url", "number", "choice", "switch", "words", "pairs", "secret", "secret-pairs", "secret-text"
]


class FormField(Struct, frozen=True):
    label: str
    hint: str = ""
    control: Control = "line"  # what is typed into the last three is never shown again
    flags: tuple[str, ...] = ()  # on the command line; by default its name
    name: str = ""
    required: bool = True
    choices: tuple[str, ...] = ()
    is_rare: bool = False  # a form folds it away until it has a value
