"""The fenced examples of the manual."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]

_FENCE = re.compile(r"^(<!-- not run: .*? -->\n+)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_FILE = re.compile(r"# ((?:tools|agents|_shared)/[\w./-]+\w|toolcrib\.yaml)")


@dataclass(frozen=True)
class Example:
    language: str
    text: str
    is_run: bool

    @property
    def file(self):
        """The workspace file that its first line names."""
        return (named := _FILE.match(self.text)) and named[1]


def examples(page):
    found = _FENCE.findall(page.read_text(encoding="utf-8"))
    return [Example(language, text, not excuse) for excuse, language, text in found]
