"""The `toolcrib` command, in this process."""

import json
import re

from click.testing import CliRunner

from model.doors import documents
from model.doors.answers import Answer, Refused, refusal_code, shown_arguments
from toolcrib.cli import main


def _flags(**given):
    return [f"--{name}" if value is True else f"--{name}={value}" for name, value in given.items() if value]


class Command:
    def __init__(self, root):
        self._root = root

    def _invoke(self, *words, stdin=None):
        done = CliRunner().invoke(main, ["-w", str(self._root), *words], stdin, catch_exceptions=False)
        assert "Usage:" not in done.stderr, done.stderr
        return done

    def _run(self, *words, stdin=None):
        if (done := self._invoke(*words, stdin=stdin)).exit_code:
            raise Refused(done.output)
        return done.stdout.strip()

    def _json(self, *words):
        return json.loads(self._run(*words, "--json"))

    def call(self, call):
        slug, arguments = documents.slug_and_arguments(call)
        flags = _flags(
            args=json.dumps(arguments), user=call.user, agent=call.agent, version=call.pin and call.pin[1]
        )
        done = self._invoke("call", slug, *flags, "--json")
        if not done.stdout:
            return Answer(refusal_code(done.stderr), done.stderr)
        result = json.loads(done.stdout)
        return Answer(result.get("code", "ran"), done.stdout, result["log_id"])

    def sync(self):
        self._run("sync")

    def check_files(self):
        self._run("sync", "--check")

    def withdraw(self, toolkit, version, withdrawn):
        id = f"{toolkit.owner}/{toolkit.name}" if toolkit.owner else toolkit.name
        self._run("versions", id, "--withdraw" if withdrawn else "--restore", version)

    def welcome_link(self, name, role):
        return re.search(r"/welcome/\S+", self._run("member", "link", name, "--role", role))[0]

    def make_key(self, key):
        flags = _flags(
            agent=key.agent and key.agent.name, user=key.user, admin=key.admin, approver=key.approver
        )
        token = self._run("key", "create", key.name, *flags)
        return next(each["id"] for each in self._json("key", "list") if each["name"] == key.name), token

    def revoke_key(self, key):
        self._run("key", "revoke", key.id)

    def set_secret(self, name, user, value, _exists):
        self._run("secret", "set", name, "--type=bearer", *_flags(user=user), stdin=value)

    def keep_secret_in(self, name, variable):
        self._run("secret", "set", name, "--type=bearer", f"--from=env:{variable}")

    def delete_secret(self, name, user):
        self._run("secret", "delete", name, *_flags(user=user))

    def connect_account(self, toolkit, user, value, _config, site):
        self._run("connect", toolkit, "--key", *_flags(user=user, var=site and f"site={site}"), stdin=value)
        return self._json("accounts", "list")[0]["id"]

    def switch_account(self, account, enabled):
        self._run("accounts", "enable" if enabled else "disable", account.id)

    def revoke_account(self, account):
        self._run("accounts", "revoke", account.id)

    def decide(self, approval, approve):
        self._run("approvals", "approve" if approve else "deny", approval.id)

    def tools(self, user, agent):
        listed = self._json("list", *_flags(user=user, agent=agent))
        return shown_arguments((tool["slug"], tool["input_parameters"]) for tool in listed)

    def secrets(self):
        return sorted((secret["owner"] or "", secret["name"]) for secret in self._json("secret", "list"))

    def accounts(self):
        return {account["id"]: account["status"] for account in self._json("accounts", "list")}

    def keys(self):
        return {key["id"]: key["status"] == "revoked" for key in self._json("key", "list")}

    def approvals(self):
        return sorted(approval["id"] for approval in self._json("approvals", "list", "--limit=1000"))
