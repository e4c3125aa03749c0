"""What is written in the portal or over REST: one document for each toolkit or agent."""

from typing import Literal

from msgspec import Struct

from toolcrib.core.tool import Json

# An edition is a toolkit's document as it stood when a version was made. Its id is `toolkit@version`.
DocumentKind = Literal["toolkit", "agent", "edition"]


class Draft(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A tool file or agent file, with what a workspace would keep beside it."""

    file: Json
    attachments: dict[str, str] = {}  # the description and the logo: name -> content hash
    slugs: dict[str, str] = {}  # as in the lock file
    origins: tuple[str, ...] = ()  # likewise
    private_origins: tuple[str, ...] = ()  # those that an admin allowed
    personal_secret: bool = False  # `secret` and `oauth` name the owner's, not the organization's
    by_admin: bool = False
    deleted_tools: dict[str, tuple[str, str]] = {}  # as on an Agent


class Document(Struct, frozen=True, kw_only=True):
    kind: DocumentKind
    id: str
    owner: str | None
    revision: int
    updated_at: float
    updated_by: str | None
    draft: Draft

    @property
    def slug(self) -> str:
        return self.id.rpartition("/")[2]


def toolkit_keys(draft: Draft) -> Json:
    keys: Json = next(iter(draft.file["toolkits"].values()))
    return keys
