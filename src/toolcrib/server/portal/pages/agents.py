"""Agents: the list, and choosing an agent's tools and limits."""

from dataclasses import dataclass

from starlette.responses import Response

from toolcrib.core.agent import Agent, is_wildcard
from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import ForbiddenError, NotFoundError
from toolcrib.core.tool import Json, Tool
from toolcrib.core.toolkit import scoped
from toolcrib.publishing.portal_trust import is_entrusted, needs_admin
from toolcrib.publishing.sync import token_cost
from toolcrib.server.portal.editing import SEEN, put, refuse_overwriting, stamp
from toolcrib.server.portal.finding import holds_words, searched
from toolcrib.server.portal.forms import FieldError, Form
from toolcrib.server.portal.pages.toolkits import slug_of
from toolcrib.server.portal.rendering import paged, reference, url_of
from toolcrib.server.portal.routing import action, form_page, view
from toolcrib.server.portal.visit import Visit
from toolcrib.server.signin.bearer import forget
from toolcrib.store.documents import Document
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
    guard: str | None  # what this visitor would need an admin for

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


def open_agent(visit: Visit, name: str) -> OpenedAgent:
    owner, slug = visit.named(name)
    if (agent := None if "/" in slug else visit.catalog.agents.get(scoped(owner, slug))) is None:
        raise NotFoundError(f"There is no agent {slug[:80]!r}.")
    portal = visit.site.portal
    document = portal.documents.get("agent", agent.id) if agent.in_portal else None
    guard = document and not visit.me.is_admin and portal.agent_guard(document, visit.catalog)
    return OpenedAgent(agent, document, guard or None)


def cost_of(agent: Agent, catalog: Catalog) -> tuple[int, int]:
    """Its number of tools, and the tokens of their definitions."""
    if (key := ("portal cost", agent.id)) not in catalog.memo:
        tools = list(catalog.view(agent).values())
        catalog.memo[key] = (len(tools), token_cost(tools))
    cost: tuple[int, int] = catalog.memo[key]
    return cost


def _entries(visit: Visit, form: Form, owner: str | None) -> list[Entry]:
    blank, approving = Agent(slug="", owner=owner), tuple(form.all("approve"))
    reach, entries = visit.catalog.within_reach(blank), []
    for text in dict.fromkeys(form.all("tools")):
        named = [tool for tool in (reach.get(text.lower()),) if tool]
        named = (
            [tool for tool in reach.values() if blank.lists(tool, (text,))] if is_wildcard(text) else named
        )
        entries.append(Entry(text, len(named), token_cost(named), text in approving))
    return entries


def _offer(visit: Visit, owner: str | None) -> Json:
    """A page of the tools that an agent of this owner could be given."""
    catalog, home = visit.catalog, visit.query("toolkit")
    reach = catalog.within_reach(Agent(slug="", owner=owner)).values()
    tools = sorted((tool for tool in reach if home in ("", tool.toolkit)), key=lambda tool: tool.slug.lower())
    page = paged(searched(tools, visit.query("q")), visit.query("page"), 25)

    def is_withheld(tool: Tool) -> bool:
        return not visit.me.is_admin and is_entrusted(tool, catalog)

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


def _file_in(visit: Visit, form: Form, earlier: Json, is_personal: bool) -> Json:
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
    if visit.me.is_admin:
        put(file, "allowed_domains", form.words("allowed_domains"))
    if is_personal and "require_approval" in file:
        file["self_approval"] = True  # nobody else sees a personal agent's calls
    file.pop("enabled", None)
    return file if form["enabled"] else file | {"enabled": False}


def _editor(visit: Visit, form: Form, owner: str | None, opened: OpenedAgent | None) -> Response:
    values = {"entries": _entries(visit, form, owner), "advised": ADVISED_TOOLS, **_offer(visit, owner)}
    return visit.page("agent_edit.html", form=form, opened=opened, owner=owner, **values)


@view("/agents")
def agents(visit: Visit) -> Response:
    seen = [agent for agent in visit.catalog.agents.values() if agent.owner in (None, visit.me.name)]
    owner, holds = visit.owner(visit.query("place")), holds_words(visit.query("q"))
    shown = [agent for agent in seen if agent.owner == owner and holds(agent.slug, agent.description)]
    page = paged(sorted(shown, key=lambda agent: agent.slug.lower()), visit.query("page"))
    rows = [(agent, *cost_of(agent, visit.catalog)) for agent in page.items]
    return visit.page(
        "agents.html", page=page, rows=rows, owners=[a.owner for a in seen], advised=ADVISED_TOOLS
    )


@view("/new/agent/offer")
def offer(visit: Visit) -> Response:
    return visit.page("offer.html", **_offer(visit, visit.owner(visit.query("place"))))


@form_page("/new/agent")
def new_agent(visit: Visit) -> Response:
    owner = visit.owner(visit.query("place"))
    form = visit.form({"enabled": True, "users": "" if owner else visit.me.name})
    if visit.posted:
        with form.attempt(_FIELDS | _PHRASES):
            slug = slug_of(form.required("name"), "-", 64)
            saved = visit.site.portal.save_agent(
                visit.author, slug, _file_in(visit, form, {}, bool(owner)), owner=owner
            )
            visit.audit("agent.create", saved.id)
            notice = " ".join(["Created.", *(warning.message for warning in saved.warnings)])
            return visit.redirect(f"/agents/{reference(owner, slug)}", notice)
    return _editor(visit, form, owner, None)


@form_page("/agents/{name}/tools")
def edit_agent(visit: Visit, name: str) -> Response:
    opened = open_agent(visit, name)
    agent, document = opened.agent, opened.document
    if not (opened.can_edit or visit.posted):
        page = paged(
            searched(list(visit.catalog.view(agent).values()), visit.query("q")), visit.query("page")
        )
        return visit.page("agent_tools.html", opened=opened, page=page, cost=cost_of(agent, visit.catalog))
    if document is None:
        raise ForbiddenError(f"This agent comes from files. Change it in {agent.source}.")
    needs_admin(visit.author, opened.guard)
    file = document.draft.file
    form = visit.form(_fields_of(file) | {SEEN: stamp(file)})
    if visit.posted:
        with form.attempt(_FIELDS | _PHRASES):
            refuse_overwriting(form, file, document)
            saved = visit.site.portal.save_agent(
                visit.author,
                agent.slug,
                _file_in(visit, form, file, bool(agent.owner)),
                owner=agent.owner,
                revision=document.revision,
            )
            visit.audit("agent.change", saved.id)
            return visit.redirect(
                visit.path, " ".join(["Saved.", *(each.message for each in saved.warnings)])
            )
    return _editor(visit, form, agent.owner, opened)


@action("/agents/{name}/delete")
def delete_agent(visit: Visit, name: str) -> Response:
    agent, keys = open_agent(visit, name).agent, visit.services.keys
    with visit.services.database.transaction():
        visit.site.portal.delete(visit.author, "agent", agent.id)
        if agent.in_portal:  # or they would open the next agent of that name
            visit.site.consents.revoke(agent=agent.id)
            for key in keys.list():
                if key.agent == agent.id:
                    keys.revoke(key.id)
        visit.audit("agent.delete", agent.id)
    forget(visit.runtime)
    what = agent.slug if agent.in_portal else f"The portal's copy of {agent.slug}"
    return visit.redirect("/agents?place=personal" if agent.owner else "/agents", f"{what} is deleted.")
