"""A full-text index in memory, on SQLite's FTS5."""

import sqlite3
import threading
import weakref
from collections.abc import Iterable, Sequence

from toolcrib.search.words import words

MAX_QUERY_CHARACTERS = 2000
MAX_QUERY_WORDS = 100


class FullText:
    """Each document is a sequence of fields, which count by `weights`."""

    def __init__(self, documents: Iterable[Sequence[str]], weights: Sequence[float]) -> None:
        self._lock = threading.Lock()
        self._weights = tuple(weights)
        self._marks = ", ".join("?" * len(weights))
        self._index = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, self._index.close)
        columns = ", ".join(f"field{index}" for index in range(len(weights)))
        self._index.execute(
            f"CREATE VIRTUAL TABLE text USING fts5({columns}, content='', tokenize='porter unicode61')"
        )
        rows = ((row, *(" ".join(words(field)) for field in fields)) for row, fields in enumerate(documents))
        with self._index:
            self._index.executemany(f"INSERT INTO text(rowid, {columns}) VALUES (?, {self._marks})", rows)

    def rank(self, query: str, limit: int) -> list[tuple[int, float]]:
        """Positions of documents with their scores, best first."""
        # Words hold only letters and digits, and are quoted: nothing in a query is an operator.
        terms = [f'"{word}"' for word in dict.fromkeys(words(query[:MAX_QUERY_CHARACTERS]))][:MAX_QUERY_WORDS]
        if not terms:
            return []
        select = (
            f"SELECT rowid, -bm25(text, {self._marks}) AS score FROM text WHERE text MATCH ? "
            "ORDER BY score DESC, rowid LIMIT ?"
        )
        with self._lock:
            return self._index.execute(select, (*self._weights, " OR ".join(terms), limit)).fetchall()
