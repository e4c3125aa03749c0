"""Writes the files that are made from the code: the references under docs/, schemas/ and the public surface."""

import json
import re
from pathlib import Path

import click

from surface import commands, surface
from toolcrib.workspace.apps import OURS, all_apps
from toolcrib.workspace.scaffold import file_schema

ROOT = Path(__file__).resolve().parents[1]
MARK = "<!-- Made by scripts/generate.py. -->"
ENVIRONMENT = {
    "WORKSPACE": "The workspace folder. Defaults to the current folder.",
    "DATABASE_URL": "The URL of a PostgreSQL database to use instead of the embedded SQLite store.",
    "SECRET_KEY": "The encryption key, instead of the generated key file. During a rotation, set it to `NEW,OLD`.",
    "API_KEY": "The API key that `Toolcrib(url=...)` uses if you do not pass one.",
    "TOOLKIT_VERSION_<TOOLKIT>": "The toolkit version to use if neither the call nor its agent pins one.",
    "LLM_BASE_URL": "An OpenAI-compatible endpoint. It is used by `chat`, `eval` and calls in plain language.",
    "LLM_MODEL": "The name of the model at that endpoint.",
    "LLM_API_KEY": "The endpoint's API key, if it needs one.",
    "SEARCH_MODEL": "Overrides the setting `search_model`.",
}


def table(head, rows):
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join(f"| {' | '.join(cell.replace('|', '&#124;') for cell in line)} |" for line in lines)


def command_section(command, context):
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)]).replace(" [OPTIONS]", "")
    records = [
        option.get_help_record(context) for option in command.params if isinstance(option, click.Option)
    ]
    rows = [(f"`{flags}`", " ".join(text.split())) for flags, text in records]
    about = re.sub(r"(?m)^ +", "", command.help or "").replace("\b\n", "").strip()
    parts = [f"## {context.command_path}", f"    {usage}", about, rows and table(("Option", "Meaning"), rows)]
    return "\n\n".join(filter(None, parts))


def keys_table(schema):
    def row(name, key):
        default = key.get("default")
        shown = "" if default in (None, [], {}) else f"`{json.dumps(default)}`"
        return f"`{name}`", key.get("description", ""), shown

    keys = {name: key for name, key in schema["properties"].items() if name != "$schema"}
    return table(("Key", "Meaning", "Default"), [row(*pair) for pair in keys.items()])


def page(title, *parts):
    return "\n\n".join((f"# {title}", MARK, *parts)) + "\n"


def app_catalog():
    apps = [app.info for app in all_apps().values() if app.folder.parent == OURS]
    heads = ("App", "Covers", "Tools", "Triggers", "Connects with", "Checked against", "Live service called")

    def row(app):
        ways = " or ".join(["Key"] * bool(app.key_help) + ["OAuth"] * bool(app.oauth_help))
        counts = str(len(app.tools)), str(len(app.triggers))
        return f"`{app.name}`", app.description, *counts, ways, app.checked_against, "No"

    return page(
        "App catalog",
        "[Ready apps](apps.md) explains how to add an app. `toolcrib apps NAME` lists its tools and triggers, "
        "and says how to get a credential.",
        "Each tool is checked against what the table names. No test calls a vendor's live service. "
        "[How the apps are checked](apps.md#how-the-apps-are-checked) says what that leaves open.",
        table(heads, map(row, apps)),
    )


def generated():
    schemas = {kind: file_schema(kind) for kind in ("tool", "agent", "evals", "settings")}
    inner = schemas["tool"]["$defs"]
    sections = {
        "Settings: `toolcrib.yaml`": schemas["settings"],
        "The setting `hooks`": schemas["settings"]["$defs"]["Hooks"],
        "A toolkit": inner["ToolkitKeys"],
        "A toolkit's `mcp`": inner["McpKeys"],
        "An account's variable, in a toolkit's `variables`": inner["VariableKeys"],
        "A toolkit's `oauth_options`": inner["OAuthKeys"],
        "A toolkit's `api_key`": inner["ApiKeyKeys"],
        "A toolkit's `connect_check`": inner["ConnectCheckKeys"],
        "A tool": inner["ToolKeys"],
        "What a tool `sends`": inner["SendsKeys"],
        "A tool's `paginate`": inner["PaginateKeys"],
        "A trigger": inner["TriggerKeys"],
        "A trigger's `webhook`": inner["WebhookKeys"],
        "A webhook's `verify`": inner["VerifyKeys"],
        "A webhook's `register`": inner["RegisterKeys"],
        "A webhook's `remove`": inner["RemoveKeys"],
        "A trigger's `poll`": inner["PollKeys"],
        "An agent": schemas["agent"],
        "A rule in `require_approval`": inner["ApprovalRuleKeys"],
    }
    variables = [(f"`TOOLCRIB_{name}`", meaning) for name, meaning in ENVIRONMENT.items()]
    return {
        "docs/commands.md": page(
            "Commands",
            "A command exits with 0 on success, 1 if a call or check failed, and 2 on a usage error.",
            *(command_section(*pair) for pair in commands()),
        ),
        "docs/app-catalog.md": app_catalog(),
        "docs/settings.md": page(
            "Settings and file keys",
            *(f"## {title}\n\n{keys_table(schema)}" for title, schema in sections.items()),
            f"## Environment\n\n{table(('Variable', 'Meaning'), variables)}",
            "The flags of `serve` can also be set as environment variables. [Commands](commands.md) lists them.",
        ),
        **{f"schemas/{kind}.json": json.dumps(schema, indent=2) + "\n" for kind, schema in schemas.items()},
    }


if __name__ == "__main__":
    for path, content in generated().items():
        (ROOT / path).parent.mkdir(exist_ok=True)
        (ROOT / path).write_text(content, encoding="utf-8")
    record = ROOT / "tests/release/surface.txt"
    record.write_text("".join(f"{line}\n" for line in sorted({*record.read_text().splitlines(), *surface()})))
