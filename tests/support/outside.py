"""Programs and files that are not part of the project. Their absence skips a test, except in CI."""

import os
import shutil
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[3] / "shared"


def missing(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def program(name):
    return shutil.which(name) or missing(f"{name} is not on PATH")


def shared(path):
    return SHARED / path if (SHARED / path).exists() else missing(f"../shared/{path} is absent")
