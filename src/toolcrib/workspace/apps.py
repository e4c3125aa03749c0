"""The ready apps, ours and other packages', and the tool file that adding one makes."""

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
from toolcrib.core.documents import parse_document
from toolcrib.core.errors import NotFoundError, UsageError, did_you_mean
from toolcrib.core.keys import FileKeys, Text, as_map, key
from toolcrib.core.patches import merged
from toolcrib.core.plugins import Registry
from toolcrib.core.tool import Json
from toolcrib.core.variables import VARIABLE, checked_values
from toolcrib.openapi.names import slug_prefix
from toolcrib.workspace.credential_keys import variables_in
from toolcrib.workspace.formats import Values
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
    full_description: Text = key("What `toolcrib import` takes in order to import the whole API.", "")
    checked_against: Text = key("What its tools were checked against.", "")


@dataclass(frozen=True)
class ReadyApp:
    name: str
    folder: Path

    def _parsed(self, file: str) -> Any:
        return parse_document((self.folder / file).read_bytes(), f"{self.name}/{file}")

    @cached_property
    def manifest(self) -> AppFile:
        return checked(AppFile, self._parsed(MANIFEST), FileLocation(f"{self.name}/{MANIFEST}"))

    @cached_property
    def definitions(self) -> Json:
        """`tools` and `triggers`."""
        found: Json = self._parsed(TOOLS)
        return found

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
            {slug: keys.get("description", "") for slug, keys in self.definitions.get(part, {}).items()}
            for part in ("tools", "triggers")
        )
        return AppInfo(
            name=self.name,
            title=toolkit.get("name", self.name),
            description=toolkit.get("description", ""),
            category=manifest.category,
            tools=list(tools),
            triggers=list(triggers),
            descriptions=tools | triggers,
            base_url=toolkit.get("base_url", ""),
            variables={name: each.description for name, each in variables_in(toolkit).items()},
            key_help=toolkit.get("api_key", {}).get("help", ""),
            oauth_help=manifest.oauth.help if manifest.oauth else "",
            self_hosted_help=manifest.self_hosted.help if manifest.self_hosted else "",
            first_call=manifest.first_call,
            full_description=manifest.full_description,
            checked_against=manifest.checked_against,
        )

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
        if choices.base_url:
            toolkit = _moved(toolkit, choices.base_url, with_provider=is_self_hosted)
        toolkit = _with_values(toolkit, choices.variables)
        record: Json = {"name": self.name, "base_url": choices.base_url, "variables": choices.variables}
        record = {name: value for name, value in (record | {"oauth": choices.oauth}).items() if value}
        text = (
            (self.folder / TOOLS).read_text("utf-8")
            if definitions == self.definitions
            else as_yaml(definitions)
        )
        return as_yaml({"app": record, "toolkits": {slug: toolkit}}) + self.renamed(text, slug)


def _urls(toolkit: Json) -> list[str]:
    options = (url for name, url in toolkit.get("oauth_options", {}).items() if name.endswith("_url"))
    return [toolkit.get("base_url", ""), *options]


def _head(url: str) -> str:
    return head_of(url) or url.partition("/")[0]


def _moved(toolkit: Json, base_url: str, *, with_provider: bool) -> Json:
    """A bare origin keeps the app's path. A server of one's own is its own OAuth provider."""
    old, origin = _head(toolkit["base_url"]), head_of(base_url)
    path = toolkit["base_url"][len(old) :]
    site = base_url.removesuffix(path) if path and base_url.endswith(path) else origin
    options = {
        name: site + url[len(_head(url)) :]
        for name, url in toolkit.get("oauth_options", {}).items()
        if name.endswith("_url") and (with_provider or _head(url) == old)
    }
    moved = {"base_url": origin + path if base_url == origin else base_url}
    toolkit = dict(merged(toolkit, moved | ({"oauth_options": options} if options else {})))
    if "origins" in toolkit and with_provider:
        del toolkit["origins"]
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
        name: ReadyApp(name, Path(next(iter(module.__path__)))) for name, module in _PACKAGES.all.items()
    }
    return dict(sorted((others | _ours()).items()))


def find_app(name: str) -> ReadyApp:
    def plain(text: str) -> str:
        return re.sub(r"[\W_]", "", text).lower()

    apps = _ours() if name in _ours() else all_apps()
    for app in (app for app in apps.values() if plain(app.name) == plain(name)):
        return app
    holding = [each for each in apps if plain(name) and plain(name) in plain(each)]
    advice = f" Did you mean {' or '.join(holding[:3])}?" if holding else did_you_mean(name, apps)
    raise NotFoundError(f"There is no app {name[:80]!r}.{advice} `toolcrib apps` lists them.")
