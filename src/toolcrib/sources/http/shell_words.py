"""Splits a pasted command into words, as its shell would. Nothing is expanded or run.

Where a shell would stumble over what a web page did to a command, and there is one thing that it can mean,
it is read as it was meant.
"""

import re
from typing import NamedTuple

from toolcrib.core.errors import DefinitionError


class Command(NamedTuple):
    words: list[str]
    rest: str = ""  # what follows it
    stdin: str | None = None  # a here-document or a here-string
    has_typographic_quotes: bool = False


_UNCLOSED = "curl: a quote is not closed. Paste the whole command."
_TYPOGRAPHIC = "“”„‟‘’‚‛"

# No command starts with a dash or a URL, so such a line goes on from one that lost its continuation mark.
_GOES_ON = rf"""\n\s*+(?:>+ +)?(?=[-–—]++[A-Za-z]|['"{_TYPOGRAPHIC}]?https?://)"""
_COMMENT = r"(?<!\S)\#[^\n]*+"
_SHARED = (
    r"(?P<here><<<[ \t]*)|(?P<document><<-?[ \t]*+\\?['\"]?(?P<mark>\w++)['\"]?)"
    r"|(?P<placeholder><[\w-][\w .-]{0,60}>)"
    r"|(?P<redirect>(?:(?<!\S)[12&])?>>?(?:&[12]|[ \t]*+[^\s|;]*+)|(?<!\S)<[ \t]*+[^\s|;]*+)"
    # Inside a word, & and ; are an unquoted query's or a part's.
    r"|(?P<end>[\n|]|&&|[&;](?=\s|$|curl\b)|(?<!\S)[&;])"
    # Word processors pair quotes by guesswork, so any of the same kind closes, at the end of a word.
    r"""|(?:(?<![^\s=])|(?<=\s-\w))(?P<typographic>[“”„‟].*?[“”‟"]|[‘’‚‛].*?[‘’‛'])(?=[\s\\;]|$)"""
    rf"|(?:(?<![^\s=])|(?<=\s-\w))(?P<unclosed>[{_TYPOGRAPHIC}])"
)
_SUBSTITUTION = r"\$\((?>[^()]|\([^()]*+\))*+\)"
_BASH = re.compile(
    rf"(?P<joint>(?<=\S)\\\n(?=[^\s-]))"
    rf"|(?P<gap>[^\S\n]++|\\[ \t]*+(?:{_COMMENT})?(?:{_GOES_ON}|\n|$)|(?<!\S)\\ (?=\s*+[-'\"h])|{_GOES_ON}"
    rf"|{_COMMENT}|`\#[^`\n]*+`)|{_SHARED}|\$'(?P<ansi>(?>[^'\\]|\\.)*+)'|'(?P<single>[^']*+)'"
    rf"""|\$?"(?P<double>(?>{_SUBSTITUTION}|\$(?!\()|[^"\\$]|\\.)*+)"|\\(?P<escaped>.)"""
    rf"""|(?P<plain>[\w/:.]++|{_SUBSTITUTION}|`[^`]*+`|\$(?!\()|[^'"`$])""",
    re.DOTALL,
)
_POWERSHELL = re.compile(
    rf"(?P<gap>[^\S\n]++|`[ \t]*+(?:{_GOES_ON}|\n|$)|{_GOES_ON}|{_COMMENT})|(?<!\S)(?P<verbatim>--%)(?=\s)"
    rf"""|@(?P<quote>['"])\n(?P<block>.*?)\n(?P=quote)@|(?P<open>@['"]\n)|{_SHARED}"""
    r"""|'(?P<literal>(?>[^']|'')*+)'|"(?P<expanding>(?>\\"(?!\s|$)|[^"`]|`.|"")*+)"|`(?P<escaped>.)"""
    r"""|(?P<plain>[\w/:.]++|[^'"])""",
    re.DOTALL,
)
_CMD_LINE = re.compile(
    rf"(?P<wrap>\^[ \t]*+\n\n?|{_GOES_ON})|\^(?P<escaped>.)|(?P<quoted>\"[^\"\n]*+\"?)"
    r"|(?P<end>[\n|]|&&|(?<!\S)&)|(?P<redirect>(?<!\S)[12]?>>?(?:&[12]| *+\S*+))|(?P<plain>\w++|.)",
    re.DOTALL,
)
_ARGUMENT = re.compile(r'(?P<slashes>\\*+)(?P<quote>")|(?P<gap>\s++)|(?P<plain>\\++|[^\\"\s]++)')
_ANSI = re.compile(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U000[0-9a-fA-F]{5}|[0-7]{1,3}|.)", re.DOTALL)
_LETTERS = dict(zip("abefnrtv", "\a\b\x1b\f\n\r\t\v", strict=True))

_SINGLE_QUOTED = re.compile(r"(?<!\S)\$?'[^']*+'")
# Browsers once wrote carets inside quotes too, where cmd itself would keep them.
_CARETS_THROUGHOUT = re.compile(r'\^\\\^"|(?<!\S)"\^[{\[]|\^%\^[0-9A-F]{2}|\w\^&\w++=')
_OF_CMD = re.compile(r'\s\^[ \t]*+\n|(?<!\S)\^"|(?<!\S)"[{\[]++""\w')
_OF_POWERSHELL = re.compile(r'\s`[ \t]*+\n|[{\[,:] ?\\?`"|\s--%\s')


def split_command(text: str, opening: str) -> Command:
    """The first command of `text`. Its `opening`, the prompt and the program's name, hints at the shell."""
    unquoted = _SINGLE_QUOTED.sub("''", text)
    if _OF_POWERSHELL.search(unquoted) or opening.lstrip().startswith("PS "):
        return _split(text, _POWERSHELL)
    if carets := _CARETS_THROUGHOUT.search(unquoted) or _OF_CMD.search(unquoted):
        return _split_for_cmd(text, carets.re is _CARETS_THROUGHOUT)
    if ".exe" in opening.lower() or ":\\" in opening:
        return _split(text, _POWERSHELL) if unquoted != text else _split_for_cmd(text, False)
    return _split(text, _BASH)


def _split(text: str, grammar: re.Pattern[str]) -> Command:
    words: list[list[str]] = [[]]
    at, here, mark, is_typographic = 0, None, None, False
    while at < len(text):
        token = grammar.match(text, at)
        if token is None or token.lastgroup in ("unclosed", "open"):
            has_typographic = not set(_TYPOGRAPHIC).isdisjoint(text[at:])
            raise DefinitionError(
                _UNCLOSED + " Replace its typographic quotes with plain ones." * has_typographic
            )
        kind = token.lastgroup or ""
        if kind == "end":
            break
        at = token.end()
        if kind == "verbatim":
            tail = _split_for_cmd(text[at:], False)
            return tail._replace(words=_joined(words) + tail.words)
        if kind in ("gap", "redirect", "here", "document"):
            here = len(_joined(words)) if kind == "here" and here is None else here
            mark = token["mark"] or mark
            words += [[]] if words[-1] else []
        elif kind != "joint":
            is_typographic |= kind == "typographic"
            words[-1].append(_unquoted(kind, token[kind]))
    found, rest, stdin = _joined(words), text[at:], None
    if grammar is _POWERSHELL:
        found = list(map(_as_passed_on, found))
    if here is not None and here < len(found):
        stdin = found.pop(here)
    elif mark:
        line, _, below = rest.partition("\n")
        stdin, *after = re.split(rf"(?m)^[ \t]*{mark}[ \t]*$", below, maxsplit=1)
        rest = "".join([line, *after])
    return Command(found, rest, stdin, is_typographic)


def _joined(words: list[list[str]]) -> list[str]:
    return ["".join(pieces) for pieces in words if pieces]


def _unquoted(kind: str, piece: str) -> str:
    if kind == "ansi":
        return _ANSI.sub(_ansi_character, piece)
    if kind == "double":
        return re.sub(r'\\([$`"\\])|\\\n', lambda found: found[1] or "", piece)
    if kind == "typographic":
        return piece[1:-1]
    if kind == "literal":
        return piece.replace("''", "'")
    if kind == "expanding":
        return re.sub(r'(?s)`(.)|""', lambda found: _LETTERS.get(found[1], found[1] or '"'), piece)
    return piece


def _ansi_character(found: re.Match[str]) -> str:
    code = found[1]
    if len(code) > 1 and code[0] in "xuU":
        return chr(int(code[1:], 16))
    if code[0] in "01234567":
        return chr(int(code, 8))
    return _LETTERS.get(code, code if code in "\\'\"?" else found[0])


def _as_passed_on(word: str) -> str:
    """Before version 7.3, PowerShell needed a backslash before each quote that a program was to get."""
    return word if re.search(r'(?<!\\)"', word) else word.replace('\\"', '"')


def _split_for_cmd(text: str, has_carets_throughout: bool) -> Command:
    """First cmd's carets, then the C runtime's quotes and backslashes."""
    if has_carets_throughout:
        text = re.sub(r'(?s)\^.|"', lambda found: '^"' if found[0] == '"' else found[0], text)
    pieces, rest, is_escaped_quote_open = [], "", False
    for token in _CMD_LINE.finditer(text):
        kind = token.lastgroup or ""
        if kind in ("end", "redirect") and is_escaped_quote_open:
            pieces.append(token[0])
        elif kind == "end":
            rest = text[token.start() :]
            break
        elif kind == "wrap":
            pieces.append("\n" if token[0].endswith("\n\n") else " ")
        elif kind != "redirect":
            is_escaped_quote_open ^= token[0] == '^"' and pieces[-1:] != ["\\"]
            pieces.append(token[kind])
    words = _arguments("".join(pieces))
    if any(word[:1] in ("'", *_TYPOGRAPHIC) for word in words):
        raise DefinitionError(
            "curl: this is written for cmd, which takes only plain double quotes. Use those."
        )
    return Command(words, rest)


def _arguments(line: str) -> list[str]:
    words: list[list[str]] = [[]]
    is_quoted, closed_at = False, -1
    for token in _ARGUMENT.finditer(line):
        if token["quote"]:
            pairs, is_escaped = divmod(len(token["slashes"]), 2)
            is_doubled = token.start("quote") == closed_at
            words[-1].append("\\" * pairs + '"' * (is_escaped or is_doubled))
            if not is_escaped:
                closed_at, is_quoted = token.end() if is_quoted else -1, not is_quoted
        elif token["gap"] and not is_quoted:
            words.append([])
        else:
            words[-1].append(token[0])
    if is_quoted:
        raise DefinitionError(_UNCLOSED)
    return _joined(words)
