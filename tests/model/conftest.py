import os
import tempfile
from collections import Counter
from pathlib import Path

import pytest

from model.deployment import Deployment, listening, new_sqlite_store, remove_delays
from model.moves.names import SECRETS, variable_of
from model.run import Run
from support.upstream import serve

MEMORY = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None


@pytest.fixture
def tally():
    return Counter()


@pytest.fixture
def new_run(request, monkeypatch, tally):
    """Starts Toolcrib on an empty workspace and store. Close one run before the next."""
    remove_delays(monkeypatch)
    for name in SECRETS:  # so that what a run puts there is removed
        monkeypatch.setenv(variable_of(name), "")
    with (
        tempfile.TemporaryDirectory(dir=MEMORY) as folder,
        listening() as listener,
        serve() as one,
        serve() as other,
    ):

        def start(store="sqlite"):
            root = Path(tempfile.mkdtemp(dir=folder))
            if store == "sqlite":
                new_sqlite_store(root)
            else:
                for name, value in request.getfixturevalue("postgres").new_environment().items():
                    monkeypatch.setenv(name, value)
            return Run(Deployment(root, listener), (one, other), tally)

        yield start
