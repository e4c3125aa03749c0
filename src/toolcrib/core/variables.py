"""A toolkit's variables, and filling them into URLs so that no value leads outside its origins. Pure.

A toolkit keeps `{name}` in its base URL and origins for each variable whose value differs by account.
"""

import re
from collections.abc import Iterable, Mapping

from msgspec import Struct

from toolcrib.core.addresses import AddressRule, head_of, origin_of
from toolcrib.core.errors import UsageError, did_you_mean

VARIABLE = re.compile(r"(?<!\$)\{([A-Za-z_]\w*)\}")
LONGEST_VALUE = 500

_WHOLE_ORIGIN = re.compile(r"(\w+://)\{([A-Za-z_]\w*)\}")
# Whoever owns the last two labels owns every host that a value can name.
_FIXED_DOMAIN = re.compile(r"\.(localhost|[\w-]+(\.[\w-]+)+)(:\d+)?$")
_LABEL = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,62}"), "letters, digits and dashes"
_HOST = re.compile(r"[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*"), "letters, digits, dashes and single dots"
_SEGMENT = (
    re.compile(r"[A-Za-z0-9_~-][A-Za-z0-9_.:~-]*"),
    "letters, digits and _ . : ~ -, not starting with a dot",
)


class Variable(Struct, frozen=True, kw_only=True, omit_defaults=True):
    value: str | None = None  # the same for every account
    description: str = ""
    default: str | None = None
    from_token: str | None = None
    from_callback: str | None = None
    from_request: str | None = None
    path: str | None = None
    allow: tuple[str, ...] = ()


Variables = Mapping[str, Variable]


class VariableError(UsageError):
    def __init__(self, name: str, fault: str) -> None:
        super().__init__(f"The variable {name} {fault}.")
        self.name = name


def with_scheme(url: str) -> str:
    """A URL may begin with a variable that holds a whole origin."""
    return f"https://{url}" if VARIABLE.match(url) else url


def with_examples(url: str) -> str:
    """One of the URLs that a URL with variables stands for."""
    return VARIABLE.sub("x", re.sub(f":{VARIABLE.pattern}", ":1", with_scheme(url)))


def example_origin(pattern: str) -> str:
    """One of the origins that a URL with variables, or an entry of `allow`, stands for. It may raise ValueError."""
    return origin_of(with_examples(pattern).replace("*", "x"))


def with_values(text: str, values: Mapping[str, str]) -> str:
    """For text that is no URL. Braces around any other word stay."""
    return VARIABLE.sub(lambda found: values.get(found[1], found[0]), text)


def allowed_by(head: str, variables: Variables) -> tuple[str, ...]:
    """The `allow` entries of the variables in a URL's host."""
    named = (variables[name] for name in VARIABLE.findall(head) if name in variables)
    return tuple(entry for variable in named for entry in variable.allow)


def check_host(url: str, variables: Variables) -> None:
    head = head_of(url)
    if (names := VARIABLE.findall(head)) and not (allowed_by(head, variables) or _FIXED_DOMAIN.search(head)):
        raise VariableError(
            names[-1],
            f'could point to any server in {head}. Limit it with `allow`, such as ["https://*.example.com"]',
        )


def matching(entries: Iterable[str], origin: str) -> list[str]:
    return [entry for entry in entries if AddressRule(domains=(entry,)).allows(origin)]


def _value(name: str, values: Mapping[str, str], rule: tuple[re.Pattern[str], str]) -> str:
    if name not in values:
        raise VariableError(name, "has no value")
    if not rule[0].fullmatch(values[name]):
        raise VariableError(name, f"is part of a URL, so it may contain only {rule[1]}")
    return values[name]


def _whole_origin(name: str, scheme: str, value: str) -> str:
    head = head_of(value) or scheme + value
    try:
        if re.search(r"[@/?#\\]", head.partition("://")[2]):
            raise ValueError
        return origin_of(head)
    except ValueError:
        raise VariableError(name, "must be a server's address, such as https://acme.example.com") from None


def filled_origin(head: str, variables: Variables, values: Mapping[str, str]) -> str:
    check_host(head, variables)
    allowed, name = allowed_by(head, variables), VARIABLE.findall(head)[-1]
    if (whole := _WHOLE_ORIGIN.fullmatch(head)) and name in values:
        origin = _whole_origin(name, whole[1], values[name])
    else:
        rule = _HOST if allowed else _LABEL
        origin = _whole_origin(name, "", VARIABLE.sub(lambda found: _value(found[1], values, rule), head))
    if allowed and not matching(allowed, origin):
        raise VariableError(name, f"points to {origin}, but the toolkit allows only {', '.join(allowed)}")
    return origin


def filled_url(url: str, variables: Variables, values: Mapping[str, str]) -> str:
    """Raises VariableError. In the path, braces around a word that is no variable stay."""

    def in_path(found: re.Match[str]) -> str:
        return _value(found[1], values, _SEGMENT) if found[1] in variables or found[1] in values else found[0]

    head = head_of(url)
    path = VARIABLE.sub(in_path, url[len(head) :])
    return (filled_origin(head, variables, values) if VARIABLE.search(head) else head) + path


def _as_meant(name: str, value: str, heads: Iterable[str]) -> str:
    """People paste their whole address where only its first part is asked for."""
    for head in (head for head in heads if VARIABLE.findall(head) == [name]):
        before, _, after = head.partition("://")[2].partition(f"{{{name}}}")
        pasted = rf"(?:https?://)?{re.escape(before)}([\w.-]+?){re.escape(after)}(?:/.*)?"
        if after and (found := re.fullmatch(pasted, value, re.IGNORECASE)):
            return found[1]
    return value


def checked_values(given: Mapping[str, object], variables: Variables, urls: Iterable[str]) -> dict[str, str]:
    """One account's values, as they are stored. An empty one counts as not given."""
    urls, own = list(urls), [name for name, variable in variables.items() if variable.value is None]
    values = {}
    for name, typed in given.items():
        if name not in own:
            known = did_you_mean(name, own) or (f" It has: {', '.join(own)}." if own else "")
            raise UsageError(f"The toolkit has no variable {name[:80]!r} for its accounts.{known}")
        if isinstance(typed, bool) or not isinstance(typed, str | int | None):
            raise VariableError(name, "must be text")
        if text := "" if typed is None else str(typed).strip():
            if len(text) > LONGEST_VALUE or not text.isprintable() or "{" in text:
                raise VariableError(
                    name, f"must be one line of up to {LONGEST_VALUE} characters, with no braces"
                )
            values[name] = _as_meant(name, text, map(head_of, urls))
    for url in urls:  # each part is checked as soon as its values are known
        head = head_of(url)
        if (names := set(VARIABLE.findall(head))) and names <= values.keys():
            filled_origin(head, variables, values)
        for name in VARIABLE.findall(url[len(head) :]):
            if name in values:
                _value(name, values, _SEGMENT)
    return values
