"""The labelled requests in `requests.yaml` and `requests_fresh.yaml`, and the API descriptions that they are about."""

import re
import urllib.request
from functools import cache
from urllib.parse import unquote

import yaml
from harness import HERE, github

from support.gitea import gitea
from toolcrib import Toolcrib

SPECS = HERE.parents[1] / "shared" / "specs"
REQUESTS = yaml.safe_load((HERE / "requests.yaml").read_text("utf-8"))
FRESH = yaml.safe_load((HERE / "requests_fresh.yaml").read_text("utf-8"))
_FILES = {
    "traq": "v3-api.yaml",
    "conjur": "openapi.yml",
    "snowflake": "table.yaml",
    "twilio": "twilio_iam_organizations.json",
    "stripe": "spec3.yaml",
    "slack": "slack_web_openapi_v2.json",
    "discord": "openapi.json",
    "box": "openapi.json",
    "docker": "swagger.yaml",
    "jira": "swagger.yaml",
    "xero": "xero_accounting.yaml",
    "netlify": "swagger.yml",
    "harbor": "swagger.yaml",
    "meilisearch": "open-api.json",
    "line": "messaging-api.yml",
}


@cache
def description(api):
    if api == "github":
        return github()
    if api != "gitea":
        return SPECS / api / _FILES[api]
    if not (path := github().with_name("gitea.json")).exists():
        with gitea() as server, urllib.request.urlopen(f"{server.url}/swagger.v1.json") as reply:
            path.write_bytes(reply.read())
    return path


def imported(*apis):
    """A crib with these APIs. Nothing is ever called."""
    crib = Toolcrib()
    for api in apis:
        crib.import_openapi(description(api), api, base_url="http://127.0.0.1:9")
    return crib


def operation(tool):
    path = unquote(next(iter(tool.api.values())).path)
    return f"{tool.method} {re.sub(r'{[^}]*}', '*', path)}"


def labelled(batch, api, style):
    """Each request with its operations."""
    return [(text, set(right.split(", "))) for text, right in batch.get(api, {}).get(style, {}).items()]
