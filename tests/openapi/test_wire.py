from pathlib import Path

import pytest

from support.wire_check import run_case
from toolcrib import Toolcrib

CASES = sorted((Path(__file__).parents[1] / "cases" / "wire").glob("*.yaml"))


def call(path, arguments):
    with Toolcrib() as crib:
        crib.import_openapi(path, name="api", allow_private=True)
        [tool] = crib.list_tools(toolkit="api")
        return crib.execute(tool.slug, arguments).to_dict()


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_wire_case(case):
    assert run_case(case, call) == []
