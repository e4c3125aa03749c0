"""Agents: the list, and choosing an agent's tools and limits."""

from collections.abc import Collection
from dataclasses import dataclass

from starlette.responses import Response

from toolcrib.app.publishing import Editable
from toolcrib.core.agent import ADVISED_TOOLS, Agent
from toolcrib.core.approval_rules import with_slugs_replaced, written_entries
from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import ForbiddenError
from toolcrib.core.tool import Json, Tool
from toolcrib.core.wildcards import is_wildcard
from toolcrib.policy.calls import is_privileged
from toolcrib.policy.identity import need_admin
from toolcrib.publishing.sync import token_cost
from toolcrib.server.portal import rule_form
from toolcrib.server.portal.editing import SEEN, apply_edits, refuse_overwriting, stamp, with_warnings
from toolcrib.server.portal.finding import holds_words, searched
from toolcrib.server.portal.forms import FieldError, Form
from toolcrib.server.portal.pages.toolkits import slug_of
from toolcrib.server.portal.rendering import paged, reference, url_of
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import action, form_page, view
from toolcrib.workspace.writing import as_yaml

_TEXTS = ("description", "instructions", "rate_limit")
_SWITCHES = ("read_only", "discovery", "code_mode", "self_approval")
_MAPS = ("fixed", "bound", "toolkit_versions")
_FIELDS = {
    key: key
    for key in (
        *_TEXTS,
        *_MAPS,
        "tools",
        "triggers",
        "users",
        "max_output_bytes",
        "max_name_length",
        "allowed_domains",
    )
} | rule_form.FIELDS
_PHRASES = {" already": "name", "agent's id": "name", "which uses a secret or code": "tools"}


@dataclass(frozen=True)
class Entry:
    """One line of an allowlist."""

    text: str
    count: int  # of the tools that it names
    tokens: int
    needs_approval: bool


def open_agent(request: PageRequest, name: str) -> Editable[Agent]:
    return request.app.agents.open(request.principal, request.id_of(name))


def cost_of(agent: Agent, catalog: Catalog) -> tuple[int, int]:
    """Its number of tools, and the tokens of their definitions."""
    if (key := ("portal cost", agent.id)) not in catalog.memo:
        tools = list(catalog.view(agent).values())
        catalog.memo[key] = (len(tools), token_cost(tools))
    cost: tuple[int, int] = catalog.memo[key]
    return cost


def _entries(request: PageRequest, form: Form, owner: str | None) -> list[Entry]:
    blank, approving = Agent(slug="", owner=owner), tuple(form.all("approve"))
    available, entries = request.catalog.available_to(blank), []
    for text in dict.fromkeys(form.all("tools")):
        named = [tool for tool in (available.get(text.lower()),) if tool]
        named = (
            [tool for tool in available.values() if blank.lists(tool, (text,))]
            if is_wildcard(text)
            else named
        )
        entries.append(Entry(text, len(named), token_cost(named), text in approving))
    return entries


def _offer(request: PageRequest, owner: str | None) -> Json:
    """A page of the tools that an agent of this owner could be given."""
    catalog, home = request.catalog, request.query("toolkit")
    available = catalog.available_to(Agent(slug="", owner=owner)).values()
    tools = sorted(
        (tool for tool in available if home in ("", tool.toolkit)), key=lambda tool: tool.slug.lower()
    )
    page = paged(searched(tools, request.query("q"), catalog), request.query("page"), 25)

    def is_withheld(tool: Tool) -> bool:
        return not request.principal.privileged and is_privileged(tool, catalog)

    return {
        "offer": page,
        "offered": [(tool, token_cost([tool]), is_withheld(tool)) for tool in page.items],
        "homes": sorted({tool.toolkit for tool in available}),
    }


def _without(file: Json, deleted: Collection[str]) -> Json:
    """A deleted tool is left out, so that saving grants nothing to a new one of its name."""
    left = dict(file)
    for key in ("tools", "require_approval"):
        if (kept := with_slugs_replaced(file.get(key), dict.fromkeys(deleted))) != written_entries(
            file.get(key)
        ):
            left[key] = kept
    return left


def _fields_of(file: Json) -> Json:
    listed, approving = written_entries(file.get("tools")), written_entries(file.get("require_approval"))
    patterns = [entry for entry in approving if not isinstance(entry, dict)]
    return file | {
        "tools": listed,
        **{key: as_yaml(file[key]) if file.get(key) else "" for key in _MAPS},
        **{
            key: ", ".join(map(str, written_entries(file.get(key))))
            for key in ("users", "allowed_domains", "triggers")
        },
        **rule_form.approval_fields([entry for entry in approving if isinstance(entry, dict)]),
        "approve": [entry for entry in listed if entry in patterns],
        "approve_also": ", ".join(str(entry) for entry in patterns if entry not in listed),
        "enabled": file.get("enabled", True),
    }


def _keys_in(request: PageRequest, form: Form) -> Json:
    listed = list(dict.fromkeys(form.all("tools")))
    ticked = [entry for entry in form.all("approve") if entry in listed]
    keys = {
        **{key: form[key] for key in _TEXTS},
        "tools": listed,
        "require_approval": [*ticked, *form.words("approve_also"), *rule_form.approvals_in(form)],
        "users": form.words("users"),
        "max_output_bytes": form.number("max_output_bytes"),
        "max_name_length": form.number("max_name_length"),
        **{key: bool(form[key]) for key in _SWITCHES},
        **{key: form.document(key) for key in _MAPS},
        "enabled": None if form["enabled"] else False,
    }
    return keys | (
        {key: form.words(key) for key in ("allowed_domains", "triggers")} if request.me.is_admin else {}
    )


def _edited(request: PageRequest, stored: Json, shown: Form, form: Form, is_personal: bool) -> Json:
    if form["enabled"] and not (form.all("tools") or stored.get("optional_tools") or form["triggers"]):
        raise FieldError("tools", "Choose at least one tool.")
    file = dict(stored)
    apply_edits(file, _keys_in(request, shown), _keys_in(request, form))
    if is_personal and file.get("require_approval"):
        file["self_approval"] = True  # nobody else sees a personal agent's calls
    return file


def _editor(request: PageRequest, form: Form, owner: str | None, opened: Editable[Agent] | None) -> Response:
    values = {"entries": _entries(request, form, owner), "advised": ADVISED_TOOLS, **_offer(request, owner)}
    return request.page("agent_edit.html", form=form, opened=opened, owner=owner, **values)


@view("/agents")
def agents(request: PageRequest) -> Response:
    seen = request.catalog.agents_of(request.me.name)
    owner, holds = request.owner(request.query("place")), holds_words(request.query("q"))
    shown = [agent for agent in seen if agent.owner == owner and holds(agent.slug, agent.description)]
    page = paged(sorted(shown, key=lambda agent: agent.slug.lower()), request.query("page"))
    rows = [(agent, *cost_of(agent, request.catalog)) for agent in page.items]
    return request.page(
        "agents.html", page=page, rows=rows, owners=[a.owner for a in seen], advised=ADVISED_TOOLS
    )


@view("/new/agent/offer")
def offer(request: PageRequest) -> Response:
    return request.page("offer.html", **_offer(request, request.owner(request.query("place"))))


@form_page("/new/agent")
def new_agent(request: PageRequest) -> Response:
    owner = request.owner(request.query("place"))
    form = request.form({"enabled": True, "users": "" if owner else request.me.name})
    if request.posted:
        with form.attempt(_FIELDS | _PHRASES):
            if not (slug := slug_of(form.required("name"), "-", 64)):
                raise FieldError(
                    "name",
                    "The name needs at least one letter or digit, because the agent's id is made from it.",
                )
            if not form["name"].isascii():  # its id is only a likeness of that
                form.set("description", form["description"] or form["name"])
            file = _edited(request, {}, Form({"enabled": True}), form, bool(owner))
            saved = request.app.agents.save(request.principal, slug, file, owner=owner, action="agent.create")
            return request.redirect(f"/agents/{reference(owner, slug)}", with_warnings("Created.", saved))
    return _editor(request, form, owner, None)


@form_page("/agents/{name}/tools")
def edit_agent(request: PageRequest, name: str) -> Response:
    opened = open_agent(request, name)
    agent, document = opened.subject, opened.document
    if not (opened.can_edit or request.posted):
        page = paged(
            searched(list(request.catalog.view(agent).values()), request.query("q"), request.catalog),
            request.query("page"),
        )
        return request.page(
            "agent_tools.html", opened=opened, page=page, cost=cost_of(agent, request.catalog)
        )
    if document is None:
        raise ForbiddenError(f"This agent comes from files. Change it in {agent.source}.")
    need_admin(request.principal, opened.guard)
    file = document.draft.file
    # An agent with pins may still use a deleted tool, so its entry stays until another tool takes the name.
    available = request.catalog.available_to(agent)
    deleted = [slug for slug in agent.deleted_tools if slug in available or not agent.toolkit_versions]
    current = _without(file, deleted)
    form = request.form(_fields_of(current) | {SEEN: stamp(file)})
    if request.posted:
        with form.attempt(_FIELDS | _PHRASES):
            refuse_overwriting(form, file, document)
            file = _edited(request, current, Form(_fields_of(current)), form, bool(agent.owner))
            saved = request.app.agents.save(
                request.principal,
                agent.slug,
                file,
                owner=agent.owner,
                revision=document.revision,
                action="agent.change",
            )
            return request.redirect(request.path, with_warnings("Saved.", saved))
    return _editor(request, form, agent.owner, opened)


@action("/agents/{name}/delete")
def delete_agent(request: PageRequest, name: str) -> Response:
    agent = open_agent(request, name).subject
    what = agent.slug if agent.in_portal else f"The portal's copy of {agent.slug}"
    confirmed = request.confirmation(f"{what} will be deleted", "Delete", url_of(agent))
    request.app.agents.delete(request.principal, agent.id, confirmed=confirmed)
    return request.redirect("/agents?place=personal" if agent.owner else "/agents", f"{what} is deleted.")
