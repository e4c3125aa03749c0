"""The scan for secrets."""

from pathlib import Path


def assert_nowhere(hidden, root, *texts):
    """No value is in a file under `root`, the store and its log among them, or in any of the texts."""
    hidden = [hidden] if isinstance(hidden, str) else list(hidden)
    places = {str(file): file.read_bytes() for file in Path(root).rglob("*") if file.is_file()}
    places |= {f"text {number}": str(text).encode() for number, text in enumerate(texts)}
    assert hidden and any(name.endswith("store.db") for name in places)
    assert [
        (name, value) for name, content in places.items() for value in hidden if value.encode() in content
    ] == []
