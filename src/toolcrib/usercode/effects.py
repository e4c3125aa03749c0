"""Whether a hook may change something through `ctx`, judged from its text."""

import ast
import re

_READING = re.compile(
    r"\w+\.(user_id|agent|options|secrets|deadline|knowledge|progress|(api|http)\.(get|head)|files\.(read|read_bytes|list))"
)


def may_write(module: str, name: str) -> bool:
    """True unless each use of its last parameter plainly only reads."""
    functions = (
        node for node in ast.parse(module).body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    )
    function = next((node for node in functions if node.name == name), None)
    if (
        function is None
        or function.decorator_list
        or len(parameters := function.args.posonlyargs + function.args.args) < 3
    ):
        return True
    ctx, nodes = parameters[2].arg, list(ast.walk(function))
    uses = [node for node in nodes if isinstance(node, ast.Name) and node.id == ctx]
    paths = (ast.unparse(node) for node in nodes if isinstance(node, ast.Attribute))
    return sum(1 for path in paths if path.startswith(f"{ctx}.") and _READING.fullmatch(path)) < len(uses)
