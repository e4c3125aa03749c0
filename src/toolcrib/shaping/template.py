"""Users' Jinja templates, for replies and status messages."""

import functools
import traceback
from collections.abc import Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any

from toolcrib.core.documents import whole_characters
from toolcrib.core.errors import CallError, DefinitionError, did_you_mean
from toolcrib.core.tool import Json
from toolcrib.shaping.allowance import CURRENT, Allowance, RunawayError

if TYPE_CHECKING:
    import jinja2

    from toolcrib.shaping.sandbox import Sandbox

MAX_SOURCE = 100_000  # characters


class _Headers(dict[str, str]):
    def __getitem__(self, name: Any) -> str:
        return super().__getitem__(str(name).lower())

    def __contains__(self, name: object) -> bool:
        return super().__contains__(str(name).lower())

    def get(self, name: Any, default: Any = None) -> Any:
        return super().get(str(name).lower(), default)


def response_variables(status: int, headers: Mapping[str, str], raw_data: str, json: Any) -> Json:
    """A template's variables: `{"response": ...}`."""
    folded = _Headers({name.lower(): value for name, value in headers.items()})
    return {"response": {"status_code": status, "headers": folded, "raw_data": raw_data, "json": json}}


class Template:
    __slots__ = ("_compiled",)

    def __init__(self, source: str) -> None:
        self._compiled = _compile(source)

    def render(self, variables: Json) -> str:
        """The variables are plain data, which a template cannot change."""
        token = CURRENT.set(Allowance())
        try:
            # Joined in batches, since each little piece would take many times its length.
            pieces = self._compiled.generate(variables)
            batches = iter(lambda: list(islice(pieces, 1000)), [])
            return whole_characters("".join(map("".join, batches)))
        except RunawayError as error:
            raise CallError(f"The template was stopped: {error}.") from None
        except RecursionError:
            raise CallError("The template was stopped: it calls itself too deeply.") from None
        except Exception as error:  # a filter may raise anything on data that it does not expect
            frames = traceback.walk_tb(error.__traceback__)
            lines = [line for frame, line in frames if frame.f_code.co_filename == "<template>"]
            place = f" on its line {lines[-1]}" if lines else ""
            raise CallError(f"The template failed{place}: {str(error)[:300]}.") from None
        finally:
            CURRENT.reset(token)


@functools.cache
def _sandbox() -> "Sandbox":
    from toolcrib.shaping.sandbox import Sandbox

    return Sandbox()


@functools.lru_cache(maxsize=256)
def _compile(source: str) -> "jinja2.Template":
    from jinja2 import TemplateSyntaxError, nodes

    from toolcrib.shaping.sandbox import Metering

    if len(source) > MAX_SOURCE:
        raise DefinitionError(f"the template is longer than {MAX_SOURCE:,} characters")
    sandbox = _sandbox()
    try:
        tree = sandbox.parse(source)
        for node in tree.find_all(
            (nodes.Extends, nodes.Include, nodes.Import, nodes.FromImport, nodes.Block)
        ):
            raise TemplateSyntaxError("a template cannot use include, import, extends or block", node.lineno)
        for kind, known in ((nodes.Filter, sandbox.filters), (nodes.Test, sandbox.tests)):
            for use in tree.find_all(kind):
                if use.name not in known:
                    advice = did_you_mean(use.name, [name for name in known if name.isidentifier()])
                    raise TemplateSyntaxError(
                        f"no {kind.__name__.lower()} is named {use.name}.{advice}", use.lineno
                    )
        return sandbox.from_string(Metering().visit(tree).set_environment(sandbox))
    except TemplateSyntaxError as error:
        raise DefinitionError(f"line {error.lineno} of the template: {error.message}") from None
    except (RecursionError, MemoryError, SyntaxError, ValueError) as error:
        cause = (
            "it is nested too deeply" if isinstance(error, RecursionError | MemoryError) else error.args[0]
        )
        raise DefinitionError(f"the template cannot be compiled: {cause}") from None
