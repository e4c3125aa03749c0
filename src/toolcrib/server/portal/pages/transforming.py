"""A tool's response transformation, with a preview on a real or a pasted reply."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec
from starlette.responses import Response

from toolcrib.app.publishing import SET_ASIDE, SET_ASIDE_SECONDS
from toolcrib.core.documents import parse_json
from toolcrib.core.errors import CallError, DefinitionError
from toolcrib.core.log_records import CallFilter
from toolcrib.core.tool import Json, Tool
from toolcrib.server.portal.arguments import arguments_in, as_fields
from toolcrib.server.portal.editing import SEEN, open_toolkit, stamp
from toolcrib.server.portal.forms import FieldError, Form
from toolcrib.server.portal.overlays import drop_if_idle, own_keys
from toolcrib.server.portal.pages.trying import Trial, trial_of
from toolcrib.server.portal.rendering import as_json
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import action, form_page
from toolcrib.server.portal.tool_form import as_lines
from toolcrib.shaping.template import Template, response_variables
from toolcrib.sources.mcp.tools import value_of


@dataclass(frozen=True)
class Preview:
    text: str = ""
    error: str = ""
    before: int = 0  # bytes, as a model would be sent them
    after: int = 0


def _preview(form: Form, tool: Tool) -> Preview | None:
    if not (form["sample"] and form["template"]):
        return None
    value: Any = form["sample"]
    with suppress(ValueError):
        value = parse_json(form["sample"])
    before = len(value.encode() if isinstance(value, str) else msgspec.json.encode(value))
    status = int(form["status"]) if re.fullmatch("[1-5][0-9][0-9]", form["status"]) else 200
    try:
        variables = response_variables(status, form.pairs("reply_headers", ":"), form["sample"], value)
        text = Template(form.raw("template")).render(variables | {"args": arguments_in(form, tool)})
    except (DefinitionError, CallError, FieldError) as error:
        return Preview(error=str(error), before=before)
    return Preview(text, before=before, after=len(text.encode()))


def _latest_reply(request: PageRequest, tool: Tool) -> str:
    """From the person's own last call, where the log has all of it."""
    for call in request.app.records.calls(
        request.principal, CallFilter(tool=tool.slug, user_id=request.me.name, successful=True), limit=1
    ):
        value = parse_json(call.reply or call.result or '""')
        if not call.reply and isinstance(value, dict) and list(value) == ["result"]:
            value = value["result"]
        return "" if isinstance(value, str) else as_json(value)
    return ""


def _fetch(trial: Trial, form: Form) -> None:
    result = trial.run(form)
    replies = [each["reply"] for each in (result.steps or {}).get("exchanges", ()) if each["reply"]]
    if not (replies or result.successful):
        raise FieldError("sample", result.error or "There was no reply.")
    reply: Json = replies[-1] if replies else {"status": 200, "headers": {}, "body": result.data}
    body = value_of(reply["body"]) if replies and trial.tool.mcp else reply["body"]
    form.set("sample", body if isinstance(body, str) else as_json(body))
    form.set("status", reply["status"])
    form.set("reply_headers", as_lines(reply["headers"]))


@form_page("/toolkits/{kit}/tools/{slug}/transformation")
def transformation(request: PageRequest, kit: str, slug: str) -> Response:
    opened = open_toolkit(request, kit)
    tool = opened.tool(slug)
    trial, part = trial_of(opened, tool), [tool.template, tool.mapping]
    state, name = request.app.door_state, f"{opened.toolkit.id} {tool.slug}"
    template = tool.template or (state.get(SET_ASIDE, name) or b"").decode()
    defaults = {"enabled": bool(tool.template), "template": template, "status": 200, SEEN: stamp(part)}
    sample = "" if request.posted else _latest_reply(request, tool)
    form = request.form(defaults | {"sample": sample} | as_fields(tool.args_fixture))
    if request.posted:
        with form.attempt({"template": "template"}):
            if form["do"] == "fetch":
                _fetch(trial, form)
            else:
                with opened.editing("tool.transform", form, part) as edit:
                    keys = own_keys(edit, tool)
                    if form["enabled"]:
                        if form.required("template") and form.raw("template") != tool.template:
                            keys.pop("mapping", None)
                            keys["template"] = form.raw("template")
                    elif keys.pop("template", None) is None and tool.template:
                        keys["template"] = None  # it was inherited
                    drop_if_idle(edit, tool.slug)
                state.put(SET_ASIDE, name, form.raw("template").encode(), SET_ASIDE_SECONDS)
                return request.redirect(request.path, edit.notice)
    preview = _preview(form, trial.tool)
    return request.page(
        "tool_transform.html", opened=opened, tool=tool, form=form, preview=preview, **trial.values
    )


@action("/toolkits/{kit}/tools/{slug}/preview")
def live_preview(request: PageRequest, kit: str, slug: str) -> Response:
    return request.page(
        "preview.html", preview=_preview(request.form(), open_toolkit(request, kit).tool(slug))
    )
