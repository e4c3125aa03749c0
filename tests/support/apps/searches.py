"""Plain requests that name a service, for search."""

from pathlib import Path

import yaml

REQUESTS = yaml.safe_load((Path(__file__).parents[3] / "benchmarks/requests_apps.yaml").read_text("utf-8"))


def first_place_rate(crib, requests, toolkits):
    """The percentage for which a right tool comes first."""
    verdicts = []
    for app, labels in requests.items():
        for request, names in labels.items():
            right = [crib.get_tool(f"{app}_{name}").slug for name in names.split()]
            verdicts.append(crib.search_tools(request, limit=1, toolkit=toolkits)[0].slug in right)
    return 100 * sum(verdicts) / len(verdicts)
