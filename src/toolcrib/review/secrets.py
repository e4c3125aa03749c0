"""What stops working without a secret."""

from toolcrib.core.catalog import Catalog
from toolcrib.review.change import Change


def secret_removal(catalog: Catalog, name: str, owner: str | None) -> list[Change]:
    changes = []
    for toolkit in catalog.toolkits.values():
        for trigger in toolkit.triggers if toolkit.secret_owner == owner else ():
            if trigger.webhook and trigger.webhook.secret == name:
                lost = f"loses the secret {name}, so its webhooks will be refused"
                changes.append(Change.of(f"trigger {trigger.slug}", ("breaking", lost)))
        is_carried = toolkit.secret_owner == owner and name in toolkit.secret_names
        slugs = {tool.slug for tool in toolkit.tools if is_carried or (not owner and name in tool.secrets)}
        if slugs or is_carried:
            agents = [
                agent.id
                for agent in catalog.agents.values()
                if any(
                    tool.slug in slugs and catalog.toolkit_of(tool) is toolkit
                    for tool in catalog.view(agent).values()
                )
                or (is_carried and toolkit.id in agent.proxy)
            ]
            finding = (
                f"loses the OAuth app {name}, so nobody can connect, and each connected account stops "
                "working when its token needs to be refreshed"
                if is_carried and name == toolkit.oauth
                else f"loses the secret {name}, so its calls will fail"
            )
            changes.append(Change.of(f"toolkit {toolkit.id}", ("breaking", finding), slugs, agents))
    return changes
