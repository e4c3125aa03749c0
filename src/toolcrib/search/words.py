"""Turns text and identifiers into the words that are searched."""

import re
from unicodedata import normalize

_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# Scripts that leave no space between words are searched a character at a time.
_UNSPACED = "぀-ヿ㐀-鿿"
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W_{_UNSPACED}]+")

_STOP_TEXT = """
a about after again all also am an and any are as at be because been before being between both but by can could
d did do does doing during each few for from had has have having he her here him his how i if in into is it its just
ll m may me might more most must my myself no nor not of on once only or other our ours own please re s same she
should so some such t than that the their them then there these they this those through to too until us ve very was
we were what when where which while who whom why will with would you your yours
"""
STOP_WORDS = frozenset(_STOP_TEXT.split())


def all_words(text: str) -> list[str]:
    """In lower case, with `camelCase` and `snake_case` split."""
    text = normalize("NFKC", text)  # an accent that is a character of its own would end a word
    return _WORD.findall(_BOUNDARY.sub(" ", text).lower())


def words(text: str) -> list[str]:
    """The same without stop words."""
    return [word for word in all_words(text) if word not in STOP_WORDS]
