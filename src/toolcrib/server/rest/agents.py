"""Reading agents."""

import msgspec
from fastapi import APIRouter
from pydantic import BaseModel, Field

from toolcrib.core.agent import Agent
from toolcrib.core.errors import NotFoundError
from toolcrib.core.tool import Json
from toolcrib.server.asker import Asker, Asking
from toolcrib.server.rest.shapes import Page, Paged

router = APIRouter(tags=["agents"])


class AgentShown(BaseModel):
    slug: str
    description: str
    instructions: str
    enabled: bool
    tools: list[str] = Field(description="The slugs that its allowlist comes to today.")
    definition: Json | None = Field(
        None, description="With its rules and fixed arguments. For an admin key only."
    )


def _visible(asker: Asker) -> list[Agent]:
    if own := asker.agent_of(asker.caller()):
        return [own]
    return [
        agent for agent in asker.runtime.catalog.agents.values() if agent.owner in (None, asker.key.user_id)
    ]


def shown_agent(asker: Asker, agent: Agent) -> AgentShown:
    return AgentShown(
        slug=agent.slug,
        description=agent.description,
        instructions=agent.instructions,
        enabled=agent.enabled,
        tools=[tool.slug for tool in asker.runtime.catalog.view(agent).values()],
        definition=msgspec.to_builtins(agent) if asker.key.admin else None,
    )


@router.get("/agents")
def list_agents(asker: Asking, paging: Paged) -> Page[AgentShown]:
    """The agents that the key may act as."""
    return paging.page(_visible(asker), lambda agent: agent.id, lambda agent: shown_agent(asker, agent))


@router.get("/agents/{slug}")
def get_agent(asker: Asking, slug: str) -> AgentShown:
    """One agent, with its instructions and tools."""
    for agent in _visible(asker):
        if agent.slug == slug:
            return shown_agent(asker, agent)
    raise NotFoundError(f"There is no agent {slug[:80]!r}.")
