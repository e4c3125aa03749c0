"""Data as YAML that people will edit."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

import yaml

from toolcrib.core.documents import decode_text


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    # PyYAML knows YAML 1.1 only, and would leave bare what 1.2 reads as a number, such as 1e3 or 0o7.
    style = "|" if "\n" in text else "'" if re.fullmatch(r"[-+.]?\d[\w.+-]*", text) else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _text)


def as_yaml(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)


def with_keys(content: bytes, name: str, path: Sequence[str | int], changes: Mapping[str, Any]) -> bytes:
    """A YAML or JSON file with these keys set in the map at `path`. Comments and all else stay as they were."""
    text = decode_text(content, name)
    for key, value in changes.items():
        node: Any = yaml.compose(text)
        for step in path:
            node = next(child for label, child in node.value if label.value == step)
        written = json.dumps(value, ensure_ascii=False)
        if found := [pair for pair in node.value if pair[0].value == key]:
            last = found[0][1]
            while (
                isinstance(last, yaml.CollectionNode) and not last.flow_style
            ):  # its end lies past later comments
                last = last.value[-1][1] if isinstance(last, yaml.MappingNode) else last.value[-1]
            ending = "\n" * text[: last.end_mark.index].endswith("\n")
            text = f"{text[: found[0][0].end_mark.index]}: {written}{ending}{text[last.end_mark.index :]}"
        else:
            first = node.value[0][0].start_mark
            entry = (
                f"{json.dumps(key)}: {written}, "
                if node.flow_style
                else f"{key}: {written}\n{' ' * first.column}"
            )
            text = text[: first.index] + entry + text[first.index :]
    return (text.replace("\n", "\r\n") if b"\r\n" in content else text).encode()
