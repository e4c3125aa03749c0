"""Every app in one workspace, with its requests going to a recorder on loopback."""

import re
from contextlib import contextmanager
from functools import cache
from urllib.parse import parse_qsl

from support.upstream import Answer, serve
from support.workspace import Workspace
from toolcrib.core.apps import AppChoices
from toolcrib.workspace.apps import all_apps

# By toolkit. Jira's two editions differ in several requests, so each is checked.
APPS = all_apps() | {"jira_dc": all_apps()["jira"]}
KEY = "name:hidden-key-0123"
VARIABLES = {"twilio": {"account_sid": "AC01"}}
_FORMS = {
    r"since|after|before|.*_time": "2026-01-31T00:00:00Z",
    r".*_date|due_on": "2026-01-31",
    r"cc|bcc|attendees|.*email": "bob@example.com",
}


def write_apps(workspace, url=None, toolkits=APPS):
    for slug in toolkits:
        app = APPS[slug]
        moved = url and url + re.sub(r"^(https://)?[^/]+", "", app.info.base_url)
        is_cloud = slug == "jira"  # any other address would choose Jira Data Center
        text = app.tool_file(
            slug, AppChoices(variables={"site": "acme"}) if is_cloud else AppChoices(base_url=moved)
        )
        own = {"secret": slug} | ({"base_url": moved} if moved else {})
        workspace.write(
            {f"tools/{slug}/app.yaml": text.encode(), f"tools/{slug}/z.json": {"toolkits": {slug: own}}}
        )
    return workspace


def _sample(toolkit, name, schema, number):
    kind = schema.get("type")
    kind = kind[0] if isinstance(kind, list) else kind
    if "enum" in schema:
        return schema["enum"][0]
    if kind == "array":
        return [_sample(toolkit, name, schema["items"], number)]
    if kind == "string" and toolkit == "discord":
        return str(1000 + number)
    text = next((text for pattern, text in _FORMS.items() if re.fullmatch(pattern, name)), f"{name}-{number}")
    return {"integer": number + 2, "number": 1.5, "boolean": True, "object": {"property": "value"}}.get(
        kind, text
    )


def every_argument(tool):
    """Its fixture, with a value for each argument that this leaves out."""
    properties = enumerate(tool.input_parameters.get("properties", {}).items())
    return {
        name: _sample(tool.toolkit, name, schema, n) for n, (name, schema) in properties
    } | tool.args_fixture


def fields_of(encoded):
    """A query or a form, where a name that is repeated has a list."""
    found = {}
    for name, value in parse_qsl(encoded, keep_blank_values=True):
        found.setdefault(name, []).append(value)
    return {name: values if values[1:] else values[0] for name, values in found.items()}


def body_of(seen):
    kind = seen.headers.get("content-type", "")
    if not seen.body:
        return None
    return (
        seen.json
        if "json" in kind
        else fields_of(seen.body.decode())
        if "form" in kind
        else seen.body.decode()
    )


class Rig:
    def __init__(self, workspace, upstream):
        self.upstream, self.reply = upstream, {}
        upstream.answer = self._answer
        self.workspace = write_apps(workspace, upstream.url)
        self.crib = workspace.crib()
        self.connect = cache(self._connect)

    def _answer(self, seen):
        self.upstream.seen.append(seen)
        return self.reply if isinstance(self.reply, Answer) else Answer(self.reply)

    def _connect(self, toolkit):
        """Gives the request that checked the key."""
        values = VARIABLES.get(toolkit)
        self.reply, self.upstream.seen[:] = {}, []
        assert not self.crib.connect_account(toolkit, None, KEY, variables=values).status_reason
        (seen,) = self.upstream.seen
        return seen

    def tools(self, toolkit):
        return self.crib.list_tools(toolkit=toolkit)

    def call(self, slug, arguments, reply=None):
        """The result, and the one request that the tool sent."""
        self.connect(self.crib.get_tool(slug).toolkit)
        self.reply, self.upstream.seen[:] = Answer(b"", 204) if reply is None else reply, []
        result = self.crib.execute(slug, arguments)
        assert len(self.upstream.seen) == 1, result.error
        return result, self.upstream.seen[0]


@contextmanager
def running(root):
    with Workspace(root) as workspace, serve() as upstream:
        yield Rig(workspace, upstream)
