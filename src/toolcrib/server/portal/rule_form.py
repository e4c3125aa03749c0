"""The fields for approval rules, and for what is hidden of a call. Pure."""

from collections.abc import Sequence
from typing import Any

from toolcrib.core.approval_rules import written_entries
from toolcrib.core.tool import Json
from toolcrib.server.portal.forms import Form
from toolcrib.workspace.writing import as_yaml

_SWITCHES = {"approve_writes": {"writes": True}, "approve_destructive": {"destructive": True}}
FIELDS = {"require_approval": "approval_rules", "redact": "redact", "bound": "bound"}


def approval_fields(entries: Sequence[Any]) -> Json:
    rest = [entry for entry in entries if entry not in _SWITCHES.values()]
    return {name: rule in entries for name, rule in _SWITCHES.items()} | {
        "approval_rules": as_yaml(rest) if rest else ""
    }


def approvals_in(form: Form) -> list[Any]:
    return [
        *(rule for name, rule in _SWITCHES.items() if form[name]),
        *written_entries(form.document("approval_rules")),
    ]


def privacy_fields(keys: Json) -> Json:
    logs = {None: "", True: "yes", False: "no"}[keys.get("log_payloads")]
    return {"redact": "\n".join(map(str, written_entries(keys.get("redact")))), "log_payloads": logs}


def privacy_in(form: Form) -> Json:
    paths = [line.strip() for line in form["redact"].replace(",", "\n").splitlines() if line.strip()]
    return {"redact": paths, "log_payloads": {"yes": True, "no": False}.get(form["log_payloads"])}
