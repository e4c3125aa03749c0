"""Every public tool, under each vendor's rules. The rules are spelt out here a second time, from their docs."""

import random
import re

import jsonschema_rs
import pytest

from support.descriptions import example, public_descriptions
from toolcrib import Tool, Toolcrib, providers
from toolcrib.dialects.vendors import DIALECTS, OPENAI, export
from toolcrib.dialects.walker import every_schema, followed
from toolcrib.openapi.importer import import_tools

NOT_IN_STRICT = {
    "allOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
    "dependentRequired",
    "prefixItems",
    "default",
    "examples",
}


@pytest.fixture(scope="module")
def public_tools():
    found = [import_tools(description, "api", slugs={}) for description in public_descriptions().values()]
    return [tool for imported in found for tool in imported.tools]


def definitions(provider, tools, **options):
    with Toolcrib() as crib:
        return provider(crib)._definitions([export(tool, provider.dialect, **options) for tool in tools])


@pytest.mark.parametrize("vendor", ["openai-chat", "anthropic", "gemini", "bedrock"])
def test_every_public_tool_has_a_plain_root_and_portable_names(public_tools, vendor):
    assert len(public_tools) == 3070
    for tool in public_tools:
        shown = export(tool, DIALECTS[vendor])
        assert (
            shown.description
            and shown.schema["type"] == "object"
            and jsonschema_rs.meta.is_valid(shown.schema)
        )
        assert not shown.schema.keys() & {"oneOf", "anyOf", "allOf", "enum", "not"}
        assert all(re.fullmatch(r"[A-Za-z_]\w{0,63}", name, re.ASCII) for name in shown.schema["properties"])
        assert vendor != "gemini" or not any("$ref" in part for part in every_schema(shown.schema))


def test_the_vendors_own_types_take_every_public_tool(public_tools):
    import botocore.session
    from anthropic.types import ToolParam
    from botocore.validate import validate_parameters
    from google.genai.types import Tool as GeminiTool
    from openai.types.chat import ChatCompletionFunctionToolParam
    from openai.types.responses import FunctionToolParam
    from pydantic import TypeAdapter

    for provider, kind in (
        (providers.OpenAIChat, ChatCompletionFunctionToolParam),
        (providers.OpenAIResponses, FunctionToolParam),
        (providers.Anthropic, ToolParam),
        (providers.Gemini, GeminiTool),
    ):
        assert TypeAdapter(list[kind]).validate_python(definitions(provider, public_tools))
    converse = botocore.session.Session().get_service_model("bedrock-runtime").operation_model("Converse")
    validate_parameters(
        {"modelId": "m", "toolConfig": {"tools": definitions(providers.Bedrock, public_tools)}},
        converse.input_shape,
    )


def as_a_strict_model_writes(value, schema, root):
    schema = followed(schema, root)
    if isinstance(value, dict) and "properties" in schema:
        return {
            name: as_a_strict_model_writes(value.get(name), part, root)
            for name, part in schema["properties"].items()
        }
    if isinstance(value, list) and "items" in schema:
        return [as_a_strict_model_writes(item, schema["items"], root) for item in value]
    return value


def test_strict_holds_or_says_why_not_and_its_nulls_come_off_again(public_tools):
    rng, held, round_trips = random.Random(1), 0, 0
    for tool in public_tools:
        shown = export(tool, OPENAI, strict=True)
        if not shown.strict:
            assert "non-strict, because" in shown.notes[-1]
            continue
        held += 1
        for part in every_schema(shown.schema):
            assert not part.keys() & NOT_IN_STRICT and part.get("format") != "uri"
            assert list(part) == ["$ref"] if "$ref" in part else "type" in part or "anyOf" in part
            if "object" in part.get("type", ""):
                assert part["additionalProperties"] is False and part["required"] == list(part["properties"])
        original = tool.input_parameters
        given = {
            n: v for n, v in example(original, original, rng).items() if n in original.get("required", ())
        }
        accepts = jsonschema_rs.Draft202012Validator(original).is_valid
        if accepts(given):
            round_trips += 1
            assert accepts(shown.restored(as_a_strict_model_writes(given, original, original))), tool.slug
    assert held > 2000 and round_trips > 1500


def made(**properties):
    return Tool(slug="t", input_parameters={"type": "object", "properties": properties})


def nested(levels):
    return {"type": "object", "properties": {"a": nested(levels - 1)}} if levels else {"type": "string"}


@pytest.mark.parametrize(
    ("schema", "reason"),
    [
        ({"type": "object"}, "keys of any name"),
        ({}, "any type"),
        ({"type": "string", "enum": [str(n) for n in range(1001)]}, "enum values"),
        ({"type": "string", "enum": [f"{n:060}" for n in range(251)]}, "in one enum"),
        (nested(10), "11 levels"),
        ({"type": ["string", "null"]}, "not the same as sending null"),
    ],
)
def test_what_strict_cannot_hold(schema, reason):
    shown = export(made(a=schema), OPENAI, strict=True)
    assert not shown.strict and reason in shown.notes[0]


def test_a_name_that_a_vendor_refuses_is_mapped_back():
    shown = export(made(**{"filter[name]": {}, "filter_name": {}}), DIALECTS["gemini"])
    assert shown.restored({"filter_name_2": 1, "filter_name": 2}) == {"filter[name]": 1, "filter_name": 2}


def test_check_tells_what_is_lost_and_what_is_refused(orders):
    loose = {"type": "object", "properties": {"tags": {"type": "object"}}}
    orders.tools(tag={"toolkit": "shop", "description": "Tag.", "api": "POST /t", "parameters": loose})
    assert list(orders.json("check", "--provider", "openai", "--strict")["notes"]) == ["tag"]
    orders.tools(**{f"t{n}": {"extends": "getOrder"} for n in range(130)})
    assert "its limit is 128" in orders.run("check", "--provider", "openai-chat", status=1).stdout
    orders.run("check", "--provider", "gemini")
