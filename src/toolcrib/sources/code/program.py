"""A model's code as the sandbox is given it, and the sandbox's errors as the model is given them."""

import ast
import builtins
import re
import textwrap
import warnings

_FILE = "<run_code>"
_FENCED = re.compile(r"\s*```(?:python3?|py)?[ \t]*\n(.*)\n\s*```\s*", re.DOTALL)
_MESSAGE_CHARACTERS = 2000
_MODULES = "asyncio, collections, csv, datetime, decimal, itertools, json, math, random, re and statistics"
NO_OUTSIDE = "The sandbox has no files, network, environment or secrets. Use `await call(slug, arguments)`."
_ADVICE = {
    "ModuleNotFoundError": f"The sandbox has only a few modules, among them {_MODULES}. {NO_OUTSIDE}",
    "'coroutine' object": "Write `await` before `call(...)`, in parentheses if something follows it.",
    "gather() does not": "To go on after a failed call, catch ToolError in an `async def`, and gather those.",
    "NotImplementedError": "The sandbox runs a subset of Python. Write this another way.",
}

# An escape such as "\d" is the model's affair, and does not belong on the server's stderr.
warnings.filterwarnings("ignore", module=_FILE)


def tidied(code: str) -> str:
    """Without the Markdown fence or the indentation that a model may put around it."""
    code = re.sub(r"\r\n?", "\n", code.removeprefix("\ufeff"))
    code = fenced[1] if (fenced := _FENCED.fullmatch(code)) else code
    return textwrap.dedent(code)


def _declarations(tree: ast.AST) -> str:
    """Monty 1.7 reads `[id for id in ids]` as the built-in `id`, unless a global has that name."""
    targets = (node.target for node in ast.walk(tree) if isinstance(node, ast.comprehension))
    names = {node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)}
    shadowed = sorted(names & vars(builtins).keys())
    return "".join(f"try:\n    {name} = {name}\nexcept NameError:\n    pass\n" for name in shadowed)


def instrumented(code: str) -> tuple[str, str]:
    """What to run before it, and the code with no line moved.

    Each `call` is told its line, and the last value is encoded inside the sandbox.
    """
    try:
        tree = ast.parse(code, _FILE)
    except (SyntaxError, ValueError, RecursionError, MemoryError, SystemError):
        return "", code  # the sandbox has a parser of its own, which has the last word
    insertions: list[tuple[int, int, str]] = []

    def wrap(node: ast.expr | ast.stmt, before: str, after: str) -> None:
        insertions.append((node.lineno, node.col_offset, before))
        insertions.append((node.end_lineno or 0, node.end_col_offset or 0, after))

    if tree.body and isinstance(tree.body[-1], ast.Expr):
        wrap(tree.body[-1], "_finish((", "))")
    nodes: list[tuple[ast.AST, bool]] = [(tree, False)]
    for node, is_in_function in nodes:
        if isinstance(node, ast.Return) and node.value and not is_in_function:  # the sandbox allows it
            wrap(node.value, "_finish((", "))")
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "call":
            wrap(node.func, f"_at({node.lineno}, ", ")")
        if not isinstance(node, ast.JoinedStr):  # Python 3.11 does not know the places inside an f-string
            is_inside = is_in_function or isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
            nodes += ((child, is_inside) for child in ast.iter_child_nodes(node))
    lines = code.encode().split(b"\n")
    for line, column, text in sorted(insertions, key=lambda each: each[:2])[::-1]:
        lines[line - 1] = lines[line - 1][:column] + text.encode() + lines[line - 1][column:]
    return _declarations(tree), b"\n".join(lines).decode()


def explained(message: str) -> str:
    """With what the sandbox lacks, where that is the cause."""
    message = message[:_MESSAGE_CHARACTERS]
    return next((f"{message}. {advice}" for sign, advice in _ADVICE.items() if sign in message), message)


def located(message: str, code: str, line: int | None) -> str:
    lines = code.split("\n")
    if not line:
        return message
    source = lines[line - 1].strip()[:200] if line <= len(lines) else ""
    return f"Line {line}: {message}" + f"\n    {source}" * bool(source)
