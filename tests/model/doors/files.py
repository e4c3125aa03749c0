"""The workspace's files."""

import json
import shutil

from model.doors import documents

CODE = '''from toolcrib import Context, tool


@tool(toolkit="{toolkit}")
def {slug}(target: str, note: str, ctx: Context) -> dict:
    """Calls another tool."""
    return {{"error": ctx.call(target, {{"note": note}}).error}}
'''


HOOK = """from toolcrib import CallError


async def before(tool, args, ctx):
    if args["note"] == "vetoed":
        raise CallError("Not this one.")
    return args | {name: "of-hook" for name in tool.fixed | tool.bound}
"""


class Files:
    def __init__(self, root, hosts):
        self._root, self._hosts = root, hosts
        self._locked = {}  # what the lock file said of each toolkit that was deleted
        self._write("toolcrib.yaml", "{}")

    def _write(self, name, text):
        path = self._root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def save_toolkit(self, name, definition):
        keys = {
            key: value
            for key, value in documents.toolkit_keys(definition, self._hosts).items()
            if value is not None
        }
        tools = {slug: tool | {"toolkit": name} for slug, tool in documents.tools(definition).items()}
        self._write(f"tools/{name}/{name}.json", json.dumps({"toolkits": {name: keys}, "tools": tools}))
        for tool in definition.tools:
            if tool.is_code:
                self._write(f"tools/{name}/{tool.slug}.py", CODE.format(toolkit=name, slug=tool.slug))

    def set_hook(self, is_on):
        self._write("_checks.py", HOOK)
        self._write("toolcrib.yaml", "hooks: {before_call: _checks.py:before}" if is_on else "{}")

    def save_trigger(self, slug):
        self._write("tools/trigger.json", json.dumps({"triggers": {slug: {"webhook": {"verify": "none"}}}}))

    def _lock(self):
        return json.loads((self._root / "toolcrib.lock").read_text())

    def delete_toolkit(self, name, version):
        self._locked[name, version] = self._lock()["toolkits"][name]
        shutil.rmtree(self._root / "tools" / name)

    def restore_lock(self, name, version):
        lock = self._lock()
        lock["toolkits"][name] = self._locked[name, version]
        self._write("toolcrib.lock", json.dumps(lock))

    def save_agent(self, name, definition):
        self._write(f"agents/{name}/agent.yaml", json.dumps(documents.agent_keys(definition)))

    def delete_agent(self, name):
        shutil.rmtree(self._root / "agents" / name)
