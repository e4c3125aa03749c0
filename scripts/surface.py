"""The public surface, a line for each thing that a program can depend on."""

import inspect
from functools import cached_property
from typing import get_args

import click

import toolcrib
from toolcrib import plugins, providers
from toolcrib.app.app import App
from toolcrib.cli import main
from toolcrib.core.call import GeneratedInputs, ProxyResult
from toolcrib.core.context import Files, Requests, Response
from toolcrib.core.errors import Failure
from toolcrib.core.log_records import CallRecord
from toolcrib.core.meta import META_TOOLS
from toolcrib.core.records import Approval, Secret
from toolcrib.crib.sessions import Session
from toolcrib.publishing.sync import SyncReport
from toolcrib.server.app import create_app
from toolcrib.server.rest.door import rest_api
from toolcrib.workspace.declarations import Declarations, read_builtins
from toolcrib.workspace.scaffold import file_schema

HANDED_OUT = (
    *(Approval, CallRecord, GeneratedInputs, ProxyResult, Secret, Session, SyncReport),
    *(Files, Requests, Response),
    *(plugins.CredentialKind, plugins.Output, plugins.SecretBackend, plugins.Source),
)
ROUTES_FOR_PROGRAMS = ("/healthz", "/readyz", "/oauth/", "/.well-known/", "/connect/")


def commands(command=main, name="toolcrib", parent=None):
    """Each command with its context, a group before its members."""
    context = click.Context(command, parent, name, terminal_width=100)
    yield command, context
    for member in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from commands(command.get_command(context, member), member, context)


def _parameters(name, function):
    """Each with its place, where it has one, and with its default."""
    yield name
    listed = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    for place, one in enumerate(listed):
        where = f"{place}: " if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD) else ""
        yield f"{name}({where}{one.replace(annotation=one.empty)})"


def _python(name, value):
    if not inspect.isclass(value):
        yield from _parameters(name, value) if callable(value) else [name]
        return
    yield from _parameters(name, value.__init__) if inspect.isfunction(value.__init__) else [name]
    ours = [base for base in value.__mro__ if base.__module__.startswith("toolcrib")]
    yield from (f"{name} is a {base.__name__}" for base in ours[1:] if issubclass(base, Exception))
    for member in {member for base in ours for member in (*vars(base), *inspect.get_annotations(base))}:
        found = getattr(value, member, None)
        if not member.startswith("_"):
            is_method = (
                inspect.isroutine(found) and callable(found) and not isinstance(found, cached_property)
            )
            yield from _parameters(f"{name}.{member}", found) if is_method else [f"{name}.{member}"]


def _keys(name, schema):
    yield from (f"{name}.{key}" for key in schema.get("properties", {}))


def _routes():
    description = rest_api().openapi()
    for path, operations in description["paths"].items():
        for method, operation in operations.items():
            yield (route := f"route {method.upper()} /api/v3.1{path}")
            yield from (f"{route} {one['in']}:{one['name']}" for one in operation.get("parameters", ()))
    for name, schema in description["components"]["schemas"].items():
        yield from _keys(f"body {name}", schema)
    for route in create_app(App()).routes:
        if route.path.startswith(ROUTES_FOR_PROGRAMS):
            yield from (f"route {method} {route.path}" for method in route.methods or ())


def _lines():
    for module in (toolcrib, providers):
        for name in module.__all__:
            yield from _python(f"python {module.__name__}.{name}", getattr(module, name))
    yield from (f"python toolcrib.plugins.{name}" for name in vars(plugins) if not name.startswith("_"))
    for kind in HANDED_OUT:
        yield from _python(f"python {kind.__name__}", kind)
    yield from (f"failure {code}" for code in get_args(Failure))
    for command, context in commands():
        yield (name := f"command {context.command_path}")
        options = [option for option in command.params if isinstance(option, click.Option)]
        yield from (f"{name} {flag}" for option in options for flag in (*option.opts, *option.secondary_opts))
    yield from _routes()
    for kind in ("tool", "agent", "settings"):
        schema = file_schema(kind)
        for name, part in {kind: schema, **schema.get("$defs", {})}.items():
            yield from _keys(f"key {name.removesuffix('Keys').lower()}", part)
    read_builtins(built_in := Declarations())
    schemas = {tool.slug: tool.keys["parameters"] for tool in built_in.tools}
    for slug, schema in (
        schemas | {tool.slug: tool.input_parameters for tool in META_TOOLS.values()}
    ).items():
        yield from _keys(f"tool {slug}", schema)


def surface():
    return set(_lines())
