"""toolcrib.lock: what lets a laptop, CI and production agree on versions and slugs."""

import msgspec
from msgspec import Struct

from toolcrib.core.documents import parse_document
from toolcrib.core.errors import DefinitionError, Problem
from toolcrib.workspace.folder import LOCK_FILE, Folder

FORMAT = 1


class Locked(Struct, frozen=True, omit_defaults=True):
    version: str = ""
    hash: str = ""
    origins: tuple[str, ...] = ()  # the description's own when first seen, where the toolkit names none
    slugs: dict[str, str] = {}  # "GET /path" -> slug


class LockFile(Struct):
    format: int
    workspace: str = ""  # a random id, by which a shared database knows the workspace that it belongs to
    toolkits: dict[str, Locked] = {}


Lock = dict[str, Locked]


def read_lock(folder: Folder) -> LockFile:
    if not folder.exists(LOCK_FILE):
        return LockFile(FORMAT)
    try:
        file = msgspec.convert(parse_document(folder.read(LOCK_FILE), LOCK_FILE), LockFile)
    except (DefinitionError, msgspec.ValidationError) as error:
        advice = "After a merge conflict, keep either side and run `toolcrib sync`."
        raise DefinitionError(Problem(f"cannot be read ({error}). {advice}", LOCK_FILE)) from error
    if file.format > FORMAT:
        raise DefinitionError(Problem("was written by a newer Toolcrib. Upgrade Toolcrib.", LOCK_FILE))
    return file


def encode_lock(lock: LockFile) -> bytes:
    return msgspec.json.format(msgspec.json.encode(lock, order="deterministic"), indent=2) + b"\n"


def write_lock(folder: Folder, lock: LockFile) -> None:
    folder.write(LOCK_FILE, encode_lock(lock))
