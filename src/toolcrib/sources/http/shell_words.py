"""Splits a pasted command into words, as its shell would. Nothing is expanded or run."""

import re

from toolcrib.core.errors import DefinitionError

_BASH = re.compile(
    r"""(?P<gap>(?:\s|\\[ \t]*\n)+)|\$'(?P<ansi>(?:[^'\\]|\\.)*)'|'(?P<single>[^']*)'"""
    r"""|"(?P<double>(?:[^"\\]|\\.)*)"|\\(?P<escaped>.)|(?P<end>[|;>]|&(?=&|\s|$))|(?P<plain>[^\s'"\\])""",
    re.DOTALL,
)
_WINDOWS = re.compile(r'(\\*)("?)([^\\"]*)', re.DOTALL)
_ANSI = re.compile(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|[0-7]{1,3}|.)", re.DOTALL)
_LETTERS = {"n": "\n", "r": "\r", "t": "\t"}
_UNCLOSED = "curl: a quote is not closed. Paste the whole command."


def split_words(command: str) -> list[str]:
    command = command.replace("\r\n", "\n").replace("\xa0", " ")
    if re.search(r'\^\n|(?:^|\s)\^"', command):
        return _cmd_words(command)
    return _bash_words(re.sub(r"\s`\n", " ", command))  # PowerShell continues a line with a backtick


def _bash_words(command: str) -> list[str]:
    words: list[list[str]] = [[]]
    at = 0
    while at < len(command):
        token = _BASH.match(command, at)
        if token is None:
            if command[at:] == "\\":
                break
            raise DefinitionError(_UNCLOSED)
        at, kind = token.end(), token.lastgroup or ""
        piece = token[kind]
        if kind == "end" and not words[-1]:
            break
        if kind == "gap":
            words.append([])
        elif kind == "ansi":
            words[-1].append(_ANSI.sub(_unescaped, piece))
        elif kind == "double":
            words[-1].append(re.sub(r'\\([$`"\\])|\\\n', lambda found: found[1] or "", piece))
        else:
            words[-1].append(piece)
    return ["".join(pieces) for pieces in words if pieces]


def _unescaped(found: re.Match[str]) -> str:
    code = found[1]
    if len(code) > 1 and code[0] in "xuU":
        return chr(int(code[1:], 16))
    return chr(int(code, 8)) if code[0] in "01234567" else _LETTERS.get(code, code)


def _cmd_words(command: str) -> list[str]:
    """First cmd's carets, then the C runtime's quotes and backslashes."""
    line = re.sub(r"\^(\n\n?|.)", lambda found: found[1][1:] if found[1][0] == "\n" else found[1], command)
    words: list[list[str]] = [[]]
    is_quoted = False
    for slashes, quote, rest in _WINDOWS.findall(line):
        if quote:
            words[-1].append("\\" * (len(slashes) // 2) + '"' * (len(slashes) % 2))
            is_quoted ^= len(slashes) % 2 == 0
        elif slashes:
            words[-1].append(slashes)
        first, *others = [rest] if is_quoted else re.split(r"\s+", rest)
        words[-1] += [first] if first else []
        words += [[other] if other else [] for other in others]
    if is_quoted:
        raise DefinitionError(_UNCLOSED)
    return ["".join(pieces) for pieces in words if pieces]
