"""Vendors' specs, read without any of Toolcrib's code, as judges of requests and mappings."""

import json
import re
import subprocess
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import graphql
import jmespath
import jsonschema
import yaml

from support.apps.rig import body_of, fields_of
from support.outside import missing, program, shared

NODE_MODULES = Path(__file__).parents[2] / "node" / "node_modules"


def npm(path):
    return NODE_MODULES / path if (NODE_MODULES / path).exists() else missing(f"npm has not installed {path}")


@cache
def vendor_packages():
    code = "import sysconfig; print(sysconfig.get_path('purelib'))"
    return Path(subprocess.check_output([program("vendor-python"), "-c", code], text=True).strip())


def _typed(value):
    """A query or a form spells every value as text."""
    if isinstance(value, dict):
        members = {key: _typed(member) for key, member in value.items()}
        return list(members.values()) if all(map(str.isdigit, members)) else members
    return json.loads(value) if isinstance(value, str) and re.fullmatch(r"\d+|true|false", value) else value


def _nested(form):
    found = {}
    for name, value in form.items():
        *above, last = re.findall(r"[^\[\]]+", name)
        holder = found
        for key in above:
            holder = holder.setdefault(key, {})
        holder[last] = value
    return _typed(found)


def _parts(mapping):
    return (
        [part for each in mapping.values() for part in _parts(each)]
        if isinstance(mapping, dict)
        else [mapping]
    )


def names_read(mapping):
    nodes = [jmespath.compile(part).parsed for part in _parts(mapping)] if mapping else []
    for node in nodes:
        nodes += [child for child in node["children"] if isinstance(child, dict)]
    return {node["value"] for node in nodes if node["type"] == "field"}


class Spec:
    def __init__(self, document, base=""):
        self.document, self.base = document, base

    def resolved(self, node):
        while isinstance(node, dict) and "$ref" in node:
            node, steps = self.document, node["$ref"].split("/")[1:]
            for step in steps:
                node = node[step]
        return node

    def branches(self, *schemas):
        found = [each for each in map(self.resolved, schemas) if isinstance(each, dict)]
        inner = [part for each in found for key in ("allOf", "anyOf", "oneOf") for part in each.get(key, ())]
        return found + (self.branches(*inner) if inner else [])

    def member(self, schemas, name):
        """None where they list their members and lack this one. Empty where they do not say."""
        branches = self.branches(*schemas)
        found = [each["properties"][name] for each in branches if name in each.get("properties", ())]
        others = [each["additionalProperties"] for each in branches if each.get("additionalProperties")]
        is_listed = any(each.get("properties") for each in branches)
        return found or [each for each in others if each is not True] or (None if is_listed else [])

    def items(self, schemas):
        return [each["items"] for each in self.branches(*schemas) if "items" in each]

    def operation(self, seen):
        path, method = seen.path.removeprefix(self.base), seen.method.lower()
        fitting = [
            (len(re.sub(r"\{.*?\}", "", template)), template)
            for template, item in self.document["paths"].items()
            if method in item and re.fullmatch(re.sub(r"\\\{.*?\\\}", "[^/]+", re.escape(template)), path)
        ]
        assert fitting, f"the spec has no {seen.method} {unquote(path)}"
        item = self.document["paths"][max(fitting)[1]]
        parameters = [*item.get("parameters", ()), *item[method].get("parameters", ())]
        return item[method] | {"parameters": list(map(self.resolved, parameters))}

    def _faults(self, schema, value):
        parts = {key: self.document[key] for key in ("components", "definitions") if key in self.document}
        validator = jsonschema.Draft202012Validator({**parts, "allOf": [schema]})
        return [f"{error.json_path}: {error.message[:150]}" for error in validator.iter_errors(value)]

    def _unknown(self, schemas, value, where):
        """A spec usually allows any further member, so a misspelt one would be valid."""
        if isinstance(value, list):
            for item in value:
                yield from self._unknown(self.items(schemas), item, where)
        for name, member in value.items() if isinstance(value, dict) else ():
            found = self.member(schemas, name)
            yield from (
                [f"unknown {where}{name}"]
                if found is None
                else self._unknown(found, member, f"{where}{name}.")
            )

    def request_faults(self, seen):
        operation, query, body = self.operation(seen), fields_of(seen.raw_query), body_of(seen)
        known = {each["name"]: each for each in operation["parameters"] if each["in"] == "query"}
        faults = [
            f"{name} is required"
            for name, each in known.items()
            if each.get("required") and name not in query
        ]
        for name, value in query.items():
            if name not in known:
                faults.append(f"unknown ?{name}")
                continue
            schema = known[name].get("schema") or {"type": known[name]["type"]}
            faults += min((self._faults(schema, each) for each in (value, _typed(value), [value])), key=len)
        content = self.resolved(operation.get("requestBody", {})).get("content", {})
        for each in operation["parameters"]:
            if each["in"] == "body":
                content = {"application/json": each}
        if body is None:
            return faults + ["a body is required"] * bool(operation.get("requestBody", {}).get("required"))
        if (kind := seen.headers["content-type"].partition(";")[0]) not in content:
            return [*faults, f"it takes no {kind}"]
        schema, body = content[kind].get("schema", {}), _nested(body) if "form" in kind else body
        return faults + self._faults(schema, body) + list(self._unknown([schema], body, ""))

    def replies(self, seen):
        answers = [
            self.resolved(each)
            for code, each in self.operation(seen)["responses"].items()
            if str(code)[0] == "2"
        ]
        return [each.get("content", {}).get("application/json", each) for each in answers]

    def missing_fields(self, seen, mapping):
        return self.fields_lacking(
            [each["schema"] for each in self.replies(seen) if "schema" in each], mapping
        )

    def fields_lacking(self, roots, mapping):
        lacking = []

        def follow(node, schemas):
            """The schemas of what this part of an expression gives."""
            kind, parts = node["type"], [child for child in node["children"] if isinstance(child, dict)]
            if kind == "field":
                found = self.member(schemas, node["value"])
                lacking.extend([f"no field {node['value']}"] * (found is None))
                return found or []
            if kind in ("subexpression", "index_expression", "pipe"):
                for part in parts:
                    schemas = follow(part, schemas)
                return schemas
            if kind in ("projection", "filter_projection"):
                items = self.items(follow(parts[0], schemas))
                return [{"items": each} for each in [follow(part, items) for part in parts[1:]][0]]  # noqa: RUF015
            if kind == "index":
                return self.items(schemas)
            given = [each for part in parts for each in follow(part, schemas)] if kind != "expref" else []
            if kind == "function_expression":
                return [{"items": each} for each in given] if node["value"] == "mail_parts" else []
            return (
                schemas
                if kind in ("identity", "current")
                else given
                if kind in ("flatten", "or_expression")
                else []
            )

        for part in _parts(mapping) if mapping else ():
            follow(jmespath.compile(part).parsed, roots)
        return lacking


def _discovered_parameter(name, keys):
    schema = {key: keys[key] for key in ("type", "enum") if key in keys}
    schema = {"type": "array"} if keys.get("repeated") else schema
    return {"name": name, "in": keys["location"], "required": keys.get("required"), "schema": schema}


def _from_discovery(name):
    text = (vendor_packages() / f"googleapiclient/discovery_cache/documents/{name}.json").read_text()
    text = re.sub(r'"\$ref": "', r"\g<0>#/definitions/", text).replace('"type": "any"', '"title": "any"')
    document, paths = json.loads(text), {}
    common = document["parameters"] | {"uploadType": {"location": "query", "type": "string"}}
    resources = [document]
    for resource in resources:
        resources += resource.get("resources", {}).values()
        for method in resource.get("methods", {}).values():
            parameters = (common | method.get("parameters", {})).items()
            operation = {
                "parameters": [_discovered_parameter(*pair) for pair in parameters],
                "scopes": method.get("scopes"),
                "responses": {"200": {"schema": method.get("response", {})}},
            }
            body = {"application/json": {"schema": method.get("request", False)}}
            contents = {f"/{document['servicePath']}{method['path']}": body}
            if upload := method.get("mediaUpload"):
                contents[upload["protocols"]["simple"]["path"]] = {"text/plain": {}}
            for path, content in contents.items():
                verbs = paths.setdefault(path, {})
                verbs[method["httpMethod"].lower()] = operation | {"requestBody": {"content": content}}
    return Spec({"paths": paths, "definitions": document["schemas"]})


def _read(path, base=""):
    content = path.read_bytes()
    return Spec(json.loads(content) if path.suffix == ".json" else yaml.load(content, yaml.CSafeLoader), base)


def _jira():
    """This spec describes no request bodies. They are those of Jira Cloud, which the SDK checks."""
    spec = _read(shared("specs/jira/swagger.yaml"), "/rest")
    for item in spec.document["paths"].values():
        for method in item.keys() & {"post", "put"}:
            item[method]["requestBody"] = {"content": {"application/json": {}}}
    return spec


SPECS = {
    "github": lambda: _read(npm("@octokit/openapi/generated/api.github.com.json")),
    "notion": lambda: _read(npm("@notionhq/notion-mcp-server/scripts/notion-openapi.json")),
    "discord": lambda: _read(shared("specs/discord/openapi.json"), "/api/v10"),
    "slack": lambda: _read(shared("specs/slack/slack_web_openapi_v2.json"), "/api"),
    "stripe": lambda: _read(shared("specs/stripe/spec3.yaml")),
    "jira_dc": _jira,
    "gmail": lambda: _from_discovery("gmail.v1"),
    "google_calendar": lambda: _from_discovery("calendar.v3"),
    "google_drive": lambda: _from_discovery("drive.v3"),
    "google_sheets": lambda: _from_discovery("sheets.v4"),
}


@cache
def spec_of(toolkit):
    return SPECS[toolkit]()


@cache
def linear_schema():
    return graphql.build_schema(shared("vendors/linear/schema.graphql").read_text(), assume_valid=True)


def spec_for(toolkit, seen):
    """The Sheets app finds spreadsheets through Drive."""
    return spec_of("google_drive" if seen.path.startswith("/drive/") else toolkit)


def github_sizes(rig):
    """For each tool whose reply GitHub's spec has an example of: the size of that, and of the result."""
    spec, sizes = spec_of("github"), []
    for tool in rig.tools("github"):
        replies = spec.replies(rig.call(tool.slug, tool.args_fixture)[1])
        for example in [each for reply in replies for each in reply.get("examples", {}).values()][:1]:
            result = rig.call(tool.slug, tool.args_fixture, whole := spec.resolved(example)["value"])[0]
            assert result.successful, result.error
            sizes.append((len(json.dumps(whole)), len(json.dumps(result.data))))
    return sizes
