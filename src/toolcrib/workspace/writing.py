"""Data as YAML that people will edit."""

import re
from typing import Any

import yaml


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
