"""Each tool of each app, with all its arguments, against what its vendor published."""

import json
import re
import subprocess
from pathlib import Path
from urllib.parse import unquote

import graphql
import pytest

from support.apps import sdk_calls
from support.apps.published import (
    SPECS,
    github_sizes,
    linear_schema,
    names_read,
    npm,
    spec_for,
    spec_of,
    vendor_packages,
)
from support.apps.rig import APPS, body_of, every_argument, fields_of
from support.apps.searches import REQUESTS, first_place_rate
from support.outside import program
from support.server import environment
from toolcrib.workspace.apps import all_apps

# What the SDK sends and we do not, or the reverse, although the service takes both.
SDK_HABITS = {
    "airtable": {"returnFieldsByFieldId", "include"},  # its default, and a request for more than we show
    "asana": {"body"},  # it repeats one body in the query
    "gitlab": {"recursive"},  # its default
    "jira": {"includeActive", "includeInactive", "update"},  # defaults
    "outlook": {"@odata.type", "SaveToSentItems"},
    # It repeats the ticket's id and the type, and reaches further pages only by the links in a reply.
    "zendesk": {"id", "filter[type]", "page", "per_page", "page[after]"},
}
# What the vendor's file lacks. A fault that is listed here and no longer occurs fails the test too.
GAPS = {
    # The spec is older than the SDK, whose types have these. A test below looks them up there.
    "NOTION_CREATE_PAGE": {"unknown markdown"},
    "NOTION_ADD_DATABASE_ROW": {"unknown markdown", "unknown parent.data_source_id", "$.parent"},
    "HUBSPOT_LIST_NOTES": {"no field hs_note_body"},  # the SDK's models name no single property
    # The spec omits the cursor, which the SDK reads to turn pages.
    "SLACK_GET_THREAD": {"no field response_metadata"},
    "SLACK_LIST_MESSAGES": {"no field response_metadata"},
    # The SDK follows the link to the next page, and so never names the cursor.
    "ZENDESK_LIST_COMMENTS": {"no field after_cursor"},
    "ZENDESK_LIST_GROUPS": {"no field after_cursor"},
}
_GRAPH_MODELS = (
    "message event user person mail_folder recipient email_address item_body location attendee entity attachment "
    "response_status date_time_time_zone online_meeting_info base_collection_pagination_count_response "
    "message_collection_response file_attachment schedule_information schedule_item outlook_item free_busy_error"
)
_TWILIO_MODELS = "*/__init__.py */local.py balance.py usage/record/__init__.py"
# The files in which an SDK names the fields of replies. The other SDKs hand replies on as they come.
MODELS = {
    "airtable": ["pyairtable/models/*.py", "pyairtable/api/types.py", "pyairtable/api/api.py"],
    "hubspot": [f"hubspot/crm/{name}/models/*" for name in ("objects", "associations/v4", "[op]*s")],
    "outlook": [f"msgraph/generated/models/{name}.py" for name in _GRAPH_MODELS.split()],
    "twilio": [f"twilio/rest/api/v2010/account/{name}" for name in _TWILIO_MODELS.split()]
    + ["twilio/base/page.py"],
    "zendesk": ["zenpy/lib/api_objects/*.py", "zenpy/lib/generator.py", "zenpy/lib/response.py"],
}


def against_spec(rig, toolkit, tools):
    assert toolkit == "slack" or not spec_for(toolkit, rig.connect(toolkit)).request_faults(
        rig.connect(toolkit)
    )
    for tool in tools:
        seen = rig.call(tool.slug, every_argument(tool))[1]
        spec = spec_for(toolkit, seen)
        if toolkit == "slack":  # its requests are compared with the SDK's, which is years newer
            seen.method = next(iter(spec.document["paths"][seen.path.removeprefix("/api")]))
        faults = spec.missing_fields(seen, tool.mapping)
        if tool.slug == "SLACK_SEARCH_MESSAGES":  # the spec has an example of its reply, but no schema
            faults = names_read(tool.mapping) - set(re.findall(r"\w+", str(spec.replies(seen))))
            faults = sorted(faults)
        if toolkit != "slack":
            faults += spec.request_faults(seen)
            faults += spec.request_faults(rig.call(tool.slug, tool.args_fixture)[1])
        if allowed := spec.operation(seen).get("scopes"):
            faults += [
                f"the scope {scope} does not allow it" for scope in tool.scopes if scope not in allowed
            ]
        yield tool.slug, faults


def _comparable(seen, toolkit):
    def plain(value):
        if isinstance(value, dict):
            members = (
                (key, plain(each)) for key, each in value.items() if key not in SDK_HABITS.get(toolkit, ())
            )
            return {key: each for key, each in members if each not in (None, {})}
        if isinstance(value, list):
            return [plain(each) for each in value]
        return {"True": "true", "False": "false"}.get(value, value)

    query, body = plain(fields_of(seen.raw_query)), plain(body_of(seen)) or {}
    if toolkit == "slack":  # it takes any method, and its arguments in the query or the body
        return seen.path, {
            key: {"1": "true", "True": "true"}.get(str(v), str(v)) for key, v in (query | body).items()
        }
    if toolkit == "gitlab" and seen.method == "PUT":  # likewise
        query, body = {}, {key: str(value).lower() for key, value in (query | body).items()}
    if toolkit == "jira":  # the SDK says `latest` in one path, and turns a transition's id into a number
        seen.path, body = seen.path.replace("/latest/", "/2/"), json.loads(json.dumps(body), parse_int=str)
    query = {key: ",".join(value) if isinstance(value, list) else value for key, value in query.items()}
    return seen.method, unquote(seen.path).rstrip("/"), query, body


def against_sdk(rig, toolkit, tools):
    calls = {tool.slug: every_argument(tool) for tool in tools}
    ours = {slug: _comparable(rig.call(slug, arguments)[1], toolkit) for slug, arguments in calls.items()}
    rig.reply, rig.upstream.seen[:] = {}, []
    asked = json.dumps({"app": toolkit, "url": rig.upstream.url, "calls": calls})
    command = [program("vendor-python"), "-P", sdk_calls.__file__]
    done = subprocess.run(command, input=asked, capture_output=True, text=True, env=environment())
    assert done.returncode == 0, done.stderr
    theirs, errors = {}, json.loads(done.stdout)
    for seen in rig.upstream.seen:
        if seen.path.startswith("/next/"):
            sent = theirs[seen.path.removeprefix("/next/")] = []
        else:
            sent.append(_comparable(seen, toolkit))
    for slug, request in ours.items():
        yield (
            slug,
            [] if request in theirs[slug] else [f"ours {request}, theirs {theirs[slug] or errors.get(slug)}"],
        )


def against_models(rig, toolkit, tools):
    if toolkit == "notion":
        files = npm("@notionhq/client/build/src").rglob("*.d.ts")
    else:
        files = (
            path for pattern in MODELS[toolkit] for path in vendor_packages().glob(pattern) if path.is_file()
        )
    words = {word for path in files for word in re.findall(r"[\w@]+(?:\.nextLink)?", path.read_text())}
    if toolkit == "airtable":  # its models derive each name on the wire from their own
        words |= {re.sub(r"_(.)", lambda part: part[1].upper(), word) for word in words}
    if toolkit == "twilio":  # a page keeps its items under the plural of the resource's name
        words |= {f"{path.name}s" for path in vendor_packages().glob("twilio/rest/api/v2010/account/*")}
        words |= {"usage_records", "available_phone_numbers"}
    for tool in tools:
        yield tool.slug, [f"no field {name}" for name in sorted(names_read(tool.mapping) - words)]


def against_graphql(rig, toolkit, tools):
    schema = linear_schema()
    assert not graphql.validate(schema, graphql.parse(rig.connect(toolkit).json["query"]))
    for tool in tools:
        sent = rig.call(tool.slug, every_argument(tool))[1].json
        document = graphql.parse(sent["query"])
        rules = [*graphql.specified_rules, graphql.NoDeprecatedCustomRule]
        faults = [error.message for error in graphql.validate(schema, document, rules)]
        variables = graphql.get_variable_values(
            schema, document.definitions[0].variable_definitions or (), sent["variables"]
        )
        faults += [error.message for error in variables] if isinstance(variables, list) else []
        yield (
            tool.slug,
            faults
            + sorted(
                names_read({"a": tool.mapping, "b": tool.fails_when or "@"})
                - set(re.findall(r"\w+", sent["query"]))
            ),
        )


def against_a_real_server(rig, toolkit, tools):
    """test_gitea.py makes the calls, and fails unless each of these is among them."""
    text = Path(__file__).with_name("test_gitea.py").read_text()
    for tool in tools:
        yield tool.slug, [] if f'"{tool.slug.removeprefix("GITEA_")}"' in text else ["it is not called"]


JUDGES = {
    **dict.fromkeys(SPECS, (against_spec,)),
    **dict.fromkeys(("gitlab", "jira", "asana", "salesforce"), (against_sdk,)),
    **dict.fromkeys(MODELS, (against_sdk, against_models)),
    "slack": (against_spec, against_sdk),
    "notion": (against_spec, against_models),
    "linear": (against_graphql,),
    "gitea": (against_a_real_server,),
}


@pytest.mark.parametrize("toolkit", APPS)
def test_every_tool_agrees_with_what_its_vendor_published(rig, toolkit):
    tools = rig.tools(toolkit)
    assert 10 <= len(tools) == len(APPS[toolkit].info.tools) <= 25
    faults = {tool.slug: set() for tool in tools}
    for judge in JUDGES[toolkit]:
        verdicts = dict(judge(rig, toolkit, tools))
        assert verdicts.keys() == faults.keys()
        for slug, found in verdicts.items():
            faults[slug].update(fault.partition(": ")[0] if slug in GAPS else fault for fault in found)
    wrong = [f"{slug}: {fault}" for slug, found in faults.items() for fault in found ^ GAPS.get(slug, set())]
    if wrong:
        pytest.fail("\n".join(wrong), pytrace=False)


def test_notions_sdk_has_what_its_spec_lacks():
    assert (
        'timestamp: "created_time"'
        in npm("@notionhq/client/build/src/api-endpoints/data-sources.d.ts").read_text()
    )
    types = npm("@notionhq/client/build/src/api-endpoints/pages.d.ts").read_text()
    body = types.partition("type CreatePageBodyParameters")[2].partition("\n};")[0]
    assert (
        "\n    markdown?: string" in body and "data_source_id: IdRequest" in body.partition("properties?")[0]
    )


def test_the_judge_finds_a_wrong_request_and_a_wrong_mapping(rig):
    spec = spec_of("discord")
    seen = rig.call("DISCORD_SEND_MESSAGE", {"channel_id": "1", "content": "Hi"})[1]
    assert spec.missing_fields(seen, {"who": "author.nmae", "id": "mentions[].di"}) == [
        "no field nmae",
        "no field di",
    ]
    seen.body, seen.raw_query = b'{"contnet": "Hi", "tts": 1}', "wait=1"
    assert len(spec.request_faults(seen)) == 3


@pytest.mark.parametrize("toolkit", APPS)
def test_hints_and_descriptions_fit_each_tool(rig, toolkit):
    first = rig.crib.get_tool(APPS[toolkit].info.first_call)
    assert first.read_only and not first.input_parameters.get("required")
    for tool in rig.tools(toolkit):
        verb = tool.slug.removeprefix(f"{toolkit.upper()}_").partition("_")[0]
        reads = verb in ("GET", "LIST", "SEARCH", "READ", "QUERY", "FIND", "DESCRIBE", "DOWNLOAD")
        assert tool.read_only == reads, tool.slug
        assert tool.destructive or verb not in ("DELETE", "TRASH", "UPDATE", "MERGE", "CLEAR", "CANCEL"), (
            tool.slug
        )
        assert all(
            each.get("description") for each in tool.input_parameters.get("properties", {}).values()
        ), tool.slug
        assert not tool.code and tool.args_fixture is not None


def test_results_are_five_times_smaller_than_githubs_examples(rig):
    whole, trimmed = zip(*github_sizes(rig), strict=True)
    assert len(whole) > 20 and sum(whole) > 5 * sum(trimmed)


@pytest.mark.parametrize("part", REQUESTS)
def test_search_puts_the_right_tool_first(rig, part):
    assert first_place_rate(rig.crib, REQUESTS[part], list(all_apps())) >= 90


@pytest.mark.parametrize("provider", ["openai", "openai-responses", "anthropic", "gemini", "bedrock", "mcp"])
def test_every_model_vendor_takes_every_tool_unchanged(rig, provider):
    names, most = list(all_apps()), 5 if "openai" in provider else 20  # OpenAI takes 128 tools in a request
    for start in range(0, len(names), most):
        flags = (f"--toolkit={name}" for name in names[start : start + most])
        assert " 0 of them with changes" in rig.workspace.run("check", "--provider", provider, *flags).output
