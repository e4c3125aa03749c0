"""Reading a toolkit's versions."""

from toolcrib.app.publishing import Publishing
from toolcrib.core.drafts import Document
from toolcrib.core.records import Version
from toolcrib.core.toolkit import Toolkit


class VersionCases(Publishing):
    def versions(self, id: str | None = None) -> list[Version]:
        """Newest first."""
        return self._parts.published.store.versions(id)

    def recent_versions(self, id: str) -> list[Version]:
        """The same as of a second ago at most, for a list of many tools."""
        return self._parts.published.versions(id)

    def at_version(self, id: str, version: str) -> Toolkit:
        return self._parts.published.toolkit(id, version, to_run=False)

    def edition(self, id: str, version: str) -> Document | None:
        """The portal's document as it stood when the version was made."""
        return self._portal.documents.get("edition", f"{id}@{version}")
