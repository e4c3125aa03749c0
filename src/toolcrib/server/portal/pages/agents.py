"""Agents: the list, and choosing an agent's tools and limits."""

from dataclasses import dataclass

from starlette.responses import Response

from toolcrib.core.agent import Agent, is_wildcard
from toolcrib.core.catalog import Catalog
from toolcrib.core.drafts import Document
from toolcrib.core.errors import ForbiddenError, NotFoundError
from toolcrib.core.tool import Json, Tool
from toolcrib.core.toolkit import scoped
from toolcrib.publishing.portal_trust import is_privileged, needs_admin
from toolcrib.publishing.sync import token_cost
from toolcrib.server.portal.editing import SEEN, put, refuse_overwriting, stamp
from toolcrib.server.portal.finding import holds_words, searched
from toolcrib.server.portal.forms import FieldError, Form
from toolcrib.server.portal.pages.toolkits import slug_of
from toolcrib.server.portal.rendering import paged, reference, url_of
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import action, form_page, view
from toolcrib.server.signin.bearer import forget
from toolcrib.workspace.agents import ADVISED_TOOLS
from toolcrib.workspace.writing import as_yaml

_TEXTS = ("description", "instructions", "rate_limit")
_SWITCHES = ("read_only", "discovery", "self_approval")
_MAPS = ("fixed", "toolkit_versions")
_FIELDS = {key: key for key in (*_TEXTS, *_MAPS, "tools", "users", "max_output_bytes", "allowed_domains")}
_PHRASES = {" already": "name", "agent's id": "name", "which carries": "tools"}


@dataclass(frozen=True)
class OpenedAgent:
    agent: Agent
    document: Document | None  # None where it comes from files
    guard: str | None  # what this person would need an admin for

    @property
    def url(self) -> str:
        return url_of(self.agent)

    @property
    def can_edit(self) -> bool:
        return self.document is not None and self.guard is None


@dataclass(frozen=True)
class Entry:
    """One line of an allowlist."""

    text: str
    count: int  # of the tools that it names
    tokens: int
    needs_approval: bool


def open_agent(request: PageRequest, name: str) -> OpenedAgent:
    owner, slug = request.named(name)
    if (agent := None if "/" in slug else request.catalog.agents.get(scoped(owner, slug))) is None:
        raise NotFoundError(f"There is no agent {slug[:80]!r}.")
    portal = request.site.portal
    document = portal.documents.get("agent", agent.id) if agent.in_portal else None
    guard = document and not request.me.is_admin and portal.agent_guard(document, request.catalog)
    return OpenedAgent(agent, document, guard or None)


def cost_of(agent: Agent, catalog: Catalog) -> tuple[int, int]:
    """Its number of tools, and the tokens of their definitions."""
    if (key := ("portal cost", agent.id)) not in catalog.memo:
        tools = list(catalog.view(agent).values())
        catalog.memo[key] = (len(tools), token_cost(tools))
    cost: tuple[int, int] = catalog.memo[key]
    return cost


def _entries(request: PageRequest, form: Form, owner: str | None) -> list[Entry]:
    blank, approving = Agent(slug="", owner=owner), tuple(form.all("approve"))
    reach, entries = request.catalog.available_to(blank), []
    for text in dict.fromkeys(form.all("tools")):
        named = [tool for tool in (reach.get(text.lower()),) if tool]
        named = (
            [tool for tool in reach.values() if blank.lists(tool, (text,))] if is_wildcard(text) else named
        )
        entries.append(Entry(text, len(named), token_cost(named), text in approving))
    return entries


def _offer(request: PageRequest, owner: str | None) -> Json:
    """A page of the tools that an agent of this owner could be given."""
    catalog, home = request.catalog, request.query("toolkit")
    reach = catalog.available_to(Agent(slug="", owner=owner)).values()
    tools = sorted((tool for tool in reach if home in ("", tool.toolkit)), key=lambda tool: tool.slug.lower())
    page = paged(searched(tools, request.query("q")), request.query("page"), 25)

    def is_withheld(tool: Tool) -> bool:
        return not request.me.is_admin and is_privileged(tool, catalog)

    return {
        "offer": page,
        "offered": [(tool, token_cost([tool]), is_withheld(tool)) for tool in page.items],
        "homes": sorted({tool.toolkit for tool in reach}),
    }


def _fields_of(file: Json) -> Json:
    listed, approving = file.get("tools", []), file.get("require_approval", [])
    return file | {
        **{key: as_yaml(file[key]) if file.get(key) else "" for key in _MAPS},
        **{key: ", ".join(file.get(key, ())) for key in ("users", "allowed_domains")},
        "approve": [entry for entry in listed if entry in approving],
        "approve_also": ", ".join(entry for entry in approving if entry not in listed),
        "enabled": file.get("enabled", True),
    }


def _file_in(request: PageRequest, form: Form, earlier: Json, is_personal: bool) -> Json:
    """Keys that the form does not show stay as they were."""
    file, listed = dict(earlier), list(dict.fromkeys(form.all("tools")))
    if not listed:
        raise FieldError("tools", "Choose at least one tool.")
    for key in _TEXTS:
        put(file, key, form[key])
    file["tools"] = listed
    put(
        file,
        "require_approval",
        [*(e for e in form.all("approve") if e in listed), *form.words("approve_also")],
    )
    put(file, "users", form.words("users"))
    put(file, "max_output_bytes", form.number("max_output_bytes"))
    for key in _SWITCHES:
        put(file, key, bool(form[key]))
    for key in _MAPS:
        put(file, key, form.document(key))
    if request.me.is_admin:
        put(file, "allowed_domains", form.words("allowed_domains"))
    if is_personal and "require_approval" in file:
        file["self_approval"] = True  # nobody else sees a personal agent's calls
    file.pop("enabled", None)
    return file if form["enabled"] else file | {"enabled": False}


def _editor(request: PageRequest, form: Form, owner: str | None, opened: OpenedAgent | None) -> Response:
    values = {"entries": _entries(request, form, owner), "advised": ADVISED_TOOLS, **_offer(request, owner)}
    return request.page("agent_edit.html", form=form, opened=opened, owner=owner, **values)


@view("/agents")
def agents(request: PageRequest) -> Response:
    seen = [agent for agent in request.catalog.agents.values() if agent.owner in (None, request.me.name)]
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
            slug = slug_of(form.required("name"), "-", 64)
            saved = request.site.portal.save_agent(
                request.author, slug, _file_in(request, form, {}, bool(owner)), owner=owner
            )
            request.audit("agent.create", saved.id)
            notice = " ".join(["Created.", *(warning.message for warning in saved.warnings)])
            return request.redirect(f"/agents/{reference(owner, slug)}", notice)
    return _editor(request, form, owner, None)


@form_page("/agents/{name}/tools")
def edit_agent(request: PageRequest, name: str) -> Response:
    opened = open_agent(request, name)
    agent, document = opened.agent, opened.document
    if not (opened.can_edit or request.posted):
        page = paged(
            searched(list(request.catalog.view(agent).values()), request.query("q")), request.query("page")
        )
        return request.page(
            "agent_tools.html", opened=opened, page=page, cost=cost_of(agent, request.catalog)
        )
    if document is None:
        raise ForbiddenError(f"This agent comes from files. Change it in {agent.source}.")
    needs_admin(request.author, opened.guard)
    file = document.draft.file
    form = request.form(_fields_of(file) | {SEEN: stamp(file)})
    if request.posted:
        with form.attempt(_FIELDS | _PHRASES):
            refuse_overwriting(form, file, document)
            saved = request.site.portal.save_agent(
                request.author,
                agent.slug,
                _file_in(request, form, file, bool(agent.owner)),
                owner=agent.owner,
                revision=document.revision,
            )
            request.audit("agent.change", saved.id)
            return request.redirect(
                request.path, " ".join(["Saved.", *(each.message for each in saved.warnings)])
            )
    return _editor(request, form, agent.owner, opened)


@action("/agents/{name}/delete")
def delete_agent(request: PageRequest, name: str) -> Response:
    agent, keys = open_agent(request, name).agent, request.services.keys
    with request.services.database.transaction():
        request.site.portal.delete(request.author, "agent", agent.id)
        if agent.in_portal:  # or they would open the next agent of that name
            request.site.consents.revoke(agent=agent.id)
            for key in keys.list():
                if key.agent == agent.id:
                    keys.revoke(key.id)
        request.audit("agent.delete", agent.id)
    forget(request.runtime)
    what = agent.slug if agent.in_portal else f"The portal's copy of {agent.slug}"
    return request.redirect("/agents?place=personal" if agent.owner else "/agents", f"{what} is deleted.")
