"""Finds and checks the Python that the setting `hooks` names."""

from dataclasses import replace

from toolcrib.core.settings import Hooks, Settings
from toolcrib.workspace.declarations import function_fault
from toolcrib.workspace.files import FileReader
from toolcrib.workspace.folder import Folder, beside
from toolcrib.workspace.formats import checked_code
from toolcrib.workspace.locations import FileLocation

_SIGNATURES = {"before_call": "tool, args, ctx", "after_call": "tool, result, ctx"}


def with_hook_files(
    settings: Settings, folder: Folder, location: FileLocation, layers: FileReader
) -> Settings:
    """The files go to `layers`, to be published with the toolkits' own."""
    named = {key: text for key in _SIGNATURES if (text := getattr(settings.hooks, key, None))}
    if not named:
        return replace(settings, hooks=None, hook_files={})
    for key, text in named.items():
        try:
            named[key] = beside("", checked_code(text))
        except ValueError as error:
            raise location.error(f"hooks.{key}: {error}", "hooks", key) from None
    paths = {reference.rpartition(":")[0] for reference in named.values()}
    helpers = (file.name for file in folder.root.glob("_*.py"))
    reader, files = FileReader({*folder.paths, *helpers, *paths}, folder.read), dict[str, str]()
    for key, reference in named.items():
        path, _, name = reference.rpartition(":")
        if path.startswith(("/", "../")) or not folder.locate(path).is_file():
            raise location.error(f"hooks.{key}: the workspace has no file {path}.", "hooks", key)
        if fault := function_fault(path, name, _SIGNATURES[key], reader):
            raise location.error(f"hooks.{key}: {fault}", "hooks", key)
        files |= {file: reader.keep(file) for file in sorted(reader.needed_by(path))}
    layers.blobs |= reader.blobs
    return replace(settings, hooks=Hooks(**named), hook_files=files)
