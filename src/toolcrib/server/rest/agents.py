"""Reading agents, and evaluating them."""

import msgspec
from fastapi import APIRouter
from pydantic import BaseModel, Field

from toolcrib.core.agent import Agent
from toolcrib.core.errors import CallError, NotFoundError
from toolcrib.core.tool import Json
from toolcrib.policy.calls import agents_of, tools_of
from toolcrib.server.api_request import Api, ApiRequest
from toolcrib.server.errors import Refusal
from toolcrib.server.rest.route import Route
from toolcrib.server.rest.shapes import Name, Page, Paged, Strict

router = APIRouter(tags=["agents"], route_class=Route)


class AgentShown(BaseModel):
    slug: str
    description: str
    instructions: str
    enabled: bool
    tools: list[str] = Field(
        description="The slugs of the tools that the agent's allowlist currently matches."
    )
    definition: Json | None = Field(
        None, description="The full definition, with rules and fixed arguments. Only an admin key gets it."
    )


def shown_agent(api: ApiRequest, agent: Agent) -> AgentShown:
    return AgentShown(
        slug=agent.slug,
        description=agent.description,
        instructions=agent.instructions,
        enabled=agent.enabled,
        tools=[tool.slug for tool in tools_of(api.principal, agent, api.app.catalog).values()],
        definition=msgspec.to_builtins(agent) if api.principal.admin else None,
    )


@router.get("/agents")
def list_agents(api: Api, paging: Paged) -> Page[AgentShown]:
    """List the agents that the key may act as."""
    return paging.page(
        agents_of(api.principal, api.app.catalog),
        lambda agent: agent.id,
        lambda agent: shown_agent(api, agent),
    )


class Evaluation(Strict):
    agent: Name | None = None
    cases: list[Json] | None = Field(
        None, description="Test these cases instead of the ones in the agent's `evals.yaml`."
    )
    use_model: bool = Field(True, description="Ask the server's model too, if it has one.")


@router.post("/evals")
async def evaluate(api: Api, asked: Evaluation) -> Json:
    """Test whether search and the model pick the right tools.

    Asking the model, or reading the workspace's evals.yaml files, needs an admin key.
    """
    try:
        report = await api.app.evals.run(
            api.acting_as(None, asked.agent), asked.cases, use_model=asked.use_model
        )
    except CallError as error:
        raise Refusal(502, error.code, str(error)) from None
    shown: Json = msgspec.to_builtins(report)
    return shown


@router.get("/agents/{slug}")
def get_agent(api: Api, slug: str) -> AgentShown:
    """Get one agent, with its instructions and tools."""
    for agent in agents_of(api.principal, api.app.catalog):
        if agent.slug == slug:
            return shown_agent(api, agent)
    raise NotFoundError(f"There is no agent {slug[:80]!r}.")
