"""The ready apps, ours and other packages', and the tool file that adding one makes."""

import logging
import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import BeforeValidator

from toolcrib.core.addresses import head_of
from toolcrib.core.apps import AppChoices, AppInfo
from toolcrib.core.auth_schemes import set_command
from toolcrib.core.documents import decode_text, parse_document
from toolcrib.core.errors import DefinitionError, NotFoundError, UsageError, did_you_mean
from toolcrib.core.keys import FileKeys, Text, as_map, key
from toolcrib.core.patches import merged
from toolcrib.core.plugins import Registry
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import OWN_SCHEME, Toolkit
from toolcrib.core.variables import VARIABLE, checked_values
from toolcrib.openapi.names import slug_prefix
from toolcrib.workspace.credential_keys import key_scheme, variables_in
from toolcrib.workspace.formats import ToolkitKeys, Values
from toolcrib.workspace.locations import FileLocation, checked
from toolcrib.workspace.writing import as_yaml

OURS = Path(__file__).parent.parent / "apps"
MANIFEST, TOOLS = "app.yaml", "tools.yaml"
_PACKAGES: Registry[ModuleType] = Registry("toolcrib.apps", "app")


class EditionKeys(FileKeys):
    help: Text = key("The steps that a person takes for this edition.", "")
    toolkit: Values = key("Changes to the toolkit's keys.", {})
    tools: Values = key("Changes to the tools, by slug.", {})
    triggers: Values = key("Changes to the triggers, by slug.", {})


Edition = Annotated[EditionKeys, BeforeValidator(as_map)]


class AppFile(FileKeys):
    category: Text = key("The heading under which the gallery shows it.", "Other")
    toolkit: Values = key("The toolkit's keys, as in a tool file.", {})
    first_call: Text = key("A read-only tool that needs no arguments, to try first.", "")
    oauth: Edition | None = key("How to register an OAuth app, and what changes with `--oauth`.")
    self_hosted: Edition | None = key("What changes when `--base-url` names a server of your own.")
    full_spec: Text = key("What `toolcrib import` takes in order to import the whole API.", "")
    checked_against: Text = key("What its tools were checked against.", "")


class _Definitions(FileKeys):
    tools: dict[str, Json] = key("Tools, by slug.", ..., min_length=1)
    triggers: dict[str, Json] | None = key("Triggers, by slug.")


@dataclass(frozen=True)
class ReadyApp:
    name: str
    folder: Path

    def _read(self, file: str) -> bytes:
        try:
            return (self.folder / file).read_bytes()
        except OSError as error:
            raise FileLocation(f"{self.name}/{file}").error(f"cannot be read: {error.strerror}") from None

    @cached_property
    def manifest(self) -> AppFile:
        name = f"{self.name}/{MANIFEST}"
        manifest = checked(AppFile, parse_document(self._read(MANIFEST), name), FileLocation(name))
        checked(ToolkitKeys, manifest.toolkit, FileLocation(name).within("toolkit"))
        return manifest

    @cached_property
    def definitions(self) -> Json:
        """`tools` and `triggers`. Their keys are checked when the app is added."""
        name = f"{self.name}/{TOOLS}"
        found: Json = parse_document(self._read(TOOLS), name)
        checked(_Definitions, found, FileLocation(name))
        return {part: each or {} for part, each in found.items()}

    @property
    def needs_oauth(self) -> bool:
        return bool(self.manifest.oauth) and "api_key" not in self.manifest.toolkit

    @property
    def helpers(self) -> dict[str, bytes]:
        """Further files that its tools name, such as Python."""
        paths = (path for path in sorted(self.folder.glob("_*")) if not path.name.startswith("__"))
        return {path.name: path.read_bytes() for path in paths if path.is_file()}

    @cached_property
    def info(self) -> AppInfo:
        manifest, toolkit = self.manifest, dict[str, Any](self.manifest.toolkit)
        tools, triggers = (
            {
                slug: str(keys.get("description") or "")
                for slug, keys in self.definitions.get(part, {}).items()
            }
            for part in ("tools", "triggers")
        )
        return AppInfo(
            name=self.name,
            title=str(toolkit.get("name") or self.name),
            description=str(toolkit.get("description") or ""),
            category=manifest.category,
            tools=list(tools),
            triggers=list(triggers),
            descriptions=tools | triggers,
            base_url=toolkit.get("base_url") or "",
            variables={name: each.description for name, each in variables_in(toolkit).items()},
            key_help=(toolkit.get("api_key") or {}).get("help") or "",
            oauth_help=manifest.oauth.help if manifest.oauth else "",
            self_hosted_help=manifest.self_hosted.help if manifest.self_hosted else "",
            first_call=manifest.first_call,
            import_commands=self._import_commands(),
            checked_against=manifest.checked_against,
        )

    def _import_commands(self) -> list[str]:
        """The import is a toolkit of its own, since a spec's paths and scopes differ from the app's."""
        if not self.manifest.full_spec:
            return []
        name, keys = f"{self.name}_api", dict[str, Any](self.manifest.toolkit).get("api_key")
        command = f"toolcrib import {self.manifest.full_spec} --name {name}"
        if keys is None:
            return [command]
        storing = set_command(Toolkit(slug=name, security_schemes={OWN_SCHEME: key_scheme(keys)}))
        return [storing, f"{command} --secret {name}"]

    def renamed(self, text: str, slug: str) -> str:
        """With the slugs of its tools and triggers as a toolkit of this name has them."""
        old, own = slug_prefix(self.name), {*self.info.tools, *self.info.triggers}
        return re.sub(
            rf"\b{old}(_\w+)", lambda word: slug_prefix(slug) + word[1] if word[0] in own else word[0], text
        )

    def _is_self_hosted(self, base_url: str | None) -> bool:
        """The vendor's own domain may be given too, as one's site at Atlassian is."""
        domain = ".".join(head_of(self.info.base_url).split(".")[-2:]).rpartition("/")[2]
        host = urlsplit(base_url or "").hostname
        return bool(self.manifest.self_hosted and host and not f".{host}".endswith(f".{domain}"))

    def tool_file(self, slug: str, choices: AppChoices) -> str:
        """YAML with the toolkit as it was chosen, and then the tools as their author wrote them."""
        manifest, is_self_hosted = self.manifest, self._is_self_hosted(choices.base_url)
        if choices.oauth and not manifest.oauth:
            raise UsageError(f"{self.info.title} has no OAuth. Add it without, and connect with a key.")
        toolkit, definitions = dict[str, Any](manifest.toolkit), self.definitions
        for edition in (choices.oauth and manifest.oauth, is_self_hosted and manifest.self_hosted):
            if edition:
                toolkit = merged(toolkit, edition.toolkit)
                changes = {part: getattr(edition, part) for part in definitions if getattr(edition, part)}
                definitions = merged(definitions, changes)
        further = toolkit.pop("origins", ()) if choices.base_url else ()
        if choices.base_url:
            toolkit = _moved(toolkit, choices.base_url, with_provider=is_self_hosted)
        toolkit = _with_values(toolkit, choices.variables)
        record: Json = {"name": self.name, "base_url": choices.base_url, "variables": choices.variables}
        record = {name: value for name, value in (record | {"oauth": choices.oauth}).items() if value}
        text = decode_text(self._read(TOOLS), TOOLS)
        # Any other form of the file, such as JSON or one with `---`, could not follow the toolkit's lines.
        if (
            definitions != self.definitions
            or not re.match(r"(\s*#.*\n)*tools:\s*\n", text)
            or "\n..." in text
        ):
            text = as_yaml(definitions)
        for origin in further:  # so that no request goes past the address that was given
            text = text.replace(f" {origin}/", f" {head_of(choices.base_url or '')}/")
        return as_yaml({"app": record, "toolkits": {slug: toolkit}}) + self.renamed(text, slug)


def _urls(toolkit: Json) -> list[str]:
    options = (url for name, url in toolkit.get("oauth_options", {}).items() if name.endswith("_url"))
    return [toolkit.get("base_url", ""), *options]


def _head(url: str) -> str:
    return head_of(url) or url.partition("/")[0]


def _moved(toolkit: Json, base_url: str, *, with_provider: bool) -> Json:
    """A bare origin keeps the app's path. A server of one's own is its own OAuth provider."""
    old, origin = _head(toolkit.get("base_url", "")), head_of(base_url)
    path = toolkit.get("base_url", "")[len(old) :]
    site = base_url.removesuffix(path) if path and base_url.endswith(path) else origin
    options = {
        name: site + url[len(_head(url)) :]
        for name, url in toolkit.get("oauth_options", {}).items()
        if name.endswith("_url") and (with_provider or _head(url) == old)
    }
    moved = {"base_url": origin + path if base_url == origin else base_url}
    toolkit = dict(merged(toolkit, moved | ({"oauth_options": options} if options else {})))
    used = VARIABLE.findall(str([_urls(toolkit), toolkit.get("headers")]))
    kept = {name: each for name, each in toolkit.pop("variables", {}).items() if name in used}
    if kept:
        toolkit["variables"] = kept
    return toolkit


def _with_values(toolkit: Json, given: dict[str, str]) -> Json:
    urls = [url if head_of(url) else f"https://{url}" for url in _urls(toolkit)]
    values = checked_values(given, variables_in(toolkit), urls)
    return {**toolkit, "variables": toolkit["variables"] | values} if values else toolkit


@cache
def _ours() -> dict[str, ReadyApp]:
    return {
        path.parent.name: ReadyApp(path.parent.name, path.parent)
        for path in sorted(OURS.glob(f"*/{MANIFEST}"))
    }


def all_apps() -> dict[str, ReadyApp]:
    """No package can replace one of ours."""
    others = {
        name: ReadyApp(name, Path(next(iter(module.__path__))))
        for name, module in _PACKAGES.all.items()
        if hasattr(module, "__path__")
    }
    return dict(sorted((others | _ours()).items()))


def listed_apps() -> list[AppInfo]:
    """A fault in one package's app hides no other."""
    listed = []
    for app in all_apps().values():
        try:
            listed.append(app.info)
        except DefinitionError as error:
            logging.getLogger("toolcrib").warning("The app %s is left out. %s", app.name, error)
    return listed


def find_app(name: str) -> ReadyApp:
    def plain(text: str) -> str:
        return re.sub(r"[ _-]", "", text).lower()

    apps = _ours() if name in _ours() else all_apps()
    for app in (app for app in apps.values() if plain(app.name) == plain(name)):
        return app
    holding = [each for each in apps if plain(name) and plain(name) in plain(each)]
    advice = f" Did you mean {' or '.join(holding[:3])}?" if holding else did_you_mean(name, apps)
    raise NotFoundError(f"There is no app {name[:80]!r}.{advice} `toolcrib apps` lists them.")
