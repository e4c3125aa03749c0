"""The catalog: an immutable snapshot of toolkits, tools and agents."""

from collections.abc import Callable, Iterable
from typing import Any

from toolcrib.core.agent import Agent
from toolcrib.core.errors import NotFoundError, did_you_mean
from toolcrib.core.fixed import as_shown
from toolcrib.core.settings import Settings
from toolcrib.core.tool import BUILTIN_TOOLKIT, Tool
from toolcrib.core.toolkit import Toolkit, scoped
from toolcrib.core.trigger import Trigger

ReadBlob = Callable[[str], bytes]  # a file's content, by its hash
ToolsBySlug = dict[str, Tool]  # by slug in lower case


def _no_blob(digest: str) -> bytes:
    raise NotFoundError(f"No file with the hash {digest} is stored. Run `toolcrib sync`.")


class Catalog:
    def __init__(
        self,
        toolkits: Iterable[Toolkit] = (),
        agents: Iterable[Agent] = (),
        settings: Settings | None = None,
        read_blob: ReadBlob = _no_blob,
    ) -> None:
        self.toolkits = {toolkit.id: toolkit for toolkit in toolkits}
        self.agents = {agent.id: agent for agent in agents}
        self.settings = settings or Settings()
        self.read_blob = read_blob
        # What is derived from this snapshot, such as validators, lives and dies with it.
        self.memo: dict[Any, Any] = {}
        self._owned: dict[str | None, ToolsBySlug] = {None: {}}
        self._builtin: ToolsBySlug = {}
        self._overrides: dict[str, ToolsBySlug] = {}
        self._views: dict[tuple[str | None, str | None], tuple[Agent | None, ToolsBySlug]] = {}
        for toolkit in self.toolkits.values():
            for tool in toolkit.tools:
                self._group_of(tool)[tool.slug.lower()] = tool

    def _group_of(self, tool: Tool) -> ToolsBySlug:
        if tool.only_for:
            return self._overrides.setdefault(tool.only_for, {})
        return self._builtin if tool.toolkit == BUILTIN_TOOLKIT else self._owned.setdefault(tool.owner, {})

    def replacing(self, toolkits: Iterable[Toolkit]) -> "Catalog":
        """A new snapshot in which these toolkits stand in for any of the same id, and win a clash of slugs."""
        new = {toolkit.id: toolkit for toolkit in toolkits}
        kept = [toolkit for toolkit in self.toolkits.values() if toolkit.id not in new]
        return Catalog([*kept, *new.values()], self.agents.values(), self.settings, self.read_blob)

    @property
    def blobs(self) -> list[str]:
        """The hash of every file that is stored with it."""
        return [
            *(digest for kit in self.toolkits.values() for digest in kit.blobs),
            *self.settings.hook_files.values(),
        ]

    def runs_code(self) -> bool:
        return bool(self.settings.hooks) or any(toolkit.runs_code() for toolkit in self.toolkits.values())

    def agent(self, name: str, user_id: str | None = None) -> Agent:
        """The organization's agent of that name, or else the user's own."""
        agent = self.agents.get(name) or self.agents.get(scoped(user_id, name))
        if agent is None or agent.owner not in (None, user_id):
            known = [other.slug for other in self.agents_of(user_id)]
            advice = did_you_mean(name, known) or f" Describe it in agents/{name}/agent.yaml."
            raise NotFoundError(f"There is no agent {name!r}.{advice}")
        return agent

    def toolkit(self, name: str, user_id: str | None = None) -> Toolkit:
        """The organization's toolkit of that name, or else the user's own."""
        toolkit = self.toolkits.get(name.lower()) or self.toolkits.get(scoped(user_id, name.lower()))
        if toolkit is None or toolkit.owner not in (None, user_id):
            known = [other.slug for other in self.toolkits_of(user_id)]
            raise NotFoundError(f"There is no toolkit {name!r}.{did_you_mean(name, known)}")
        return toolkit

    def toolkits_of(self, user_id: str | None) -> list[Toolkit]:
        """The organization's, and the user's own."""
        return [toolkit for toolkit in self.toolkits.values() if toolkit.owner in (None, user_id)]

    def agents_of(self, user_id: str | None) -> list[Agent]:
        return [agent for agent in self.agents.values() if agent.owner in (None, user_id)]

    def triggers_of(self, user_id: str | None) -> list[tuple[Toolkit, Trigger]]:
        return [(toolkit, trigger) for toolkit in self.toolkits_of(user_id) for trigger in toolkit.triggers]

    def toolkit_of(self, tool: Tool) -> Toolkit:
        return self.toolkits[scoped(tool.owner, tool.toolkit)]

    def tool(self, slug: str, owner: str | None = None) -> Tool | None:
        """The owner's tool of that slug or else the organization's, under no agent."""
        return self._owned.get(owner, {}).get(slug.lower()) or self._owned[None].get(slug.lower())

    def available_to(self, agent: Agent) -> ToolsBySlug:
        """Every tool that the agent's allowlist could name."""
        personal = self._owned.get(agent.owner, {})
        return self._builtin | personal | self._owned[None] | self._overrides.get(agent.id, {})

    def view(self, agent: Agent | None = None, user_id: str | None = None) -> ToolsBySlug:
        """The tools that a caller may list and call, as that caller sees them, in order of slug."""
        owner = user_id if agent is None and user_id in self._owned else None
        key = (agent.id if agent else None, owner)
        whose, view = self._views.get(key, (None, None))
        if view is None or (whose is not agent and whose != agent):  # a draft has its agent's id
            if agent:
                tools = agent.offered(self.available_to(agent).values())
            else:
                tools = list((self._owned[owner] | self._owned[None]).values())
            tools.sort(key=lambda tool: tool.slug.lower())
            view = {tool.slug.lower(): as_shown(tool, agent) for tool in tools}
            self._views[key] = agent, view
        return view
