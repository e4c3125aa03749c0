"""Random sequences of changes, calls and reads must come out as the reference says.

MODEL_STEPS, MODEL_SEED and MODEL_STORE (sqlite or postgresql) choose another run. MODEL_SHRINK=1 shortens a failure.
"""

import os
import tempfile
import time
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from model.deployment import Deployment, listening, new_sqlite_store, remove_delays
from model.machine import Machine
from support.upstream import serve

STEPS = {"sqlite": 2000, "postgresql": 400}
STEPS_AN_EXAMPLE = 200
EXAMPLES_A_ROUND = 10  # after these, Hypothesis would mostly vary the examples that it has run
SEED = int(os.environ.get("MODEL_SEED", 0))
MEMORY = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None

# A run in which one of these never happens has stopped testing it.
MUST_HAPPEN = (
    *("call: ran", "call: unknown_tool", "call: unauthorized", "call: forbidden", "call: not_connected"),
    *("call: credential", "call: invalid_arguments", "call: approval_required", "approval: used"),
    *("approval: denied", "inner call: ran beside a brought credential", "log row: withheld", "restart"),
    *("pinned tool: renamed or deleted, ran", "pinned tool: renamed or deleted, approval_required"),
)


def _settings(examples):
    phases = [Phase.generate, *[Phase.shrink] * ("MODEL_SHRINK" in os.environ)]
    return settings(
        max_examples=examples,
        stateful_step_count=STEPS_AN_EXAMPLE + 1,
        phases=phases,
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
    )


@pytest.mark.timeout(0 if "MODEL_STEPS" in os.environ else 600)
@pytest.mark.parametrize("store", os.environ.get("MODEL_STORE", "sqlite postgresql").split())
def test_toolcrib_does_what_the_reference_does(store, request, monkeypatch):
    steps, tally, started = int(os.environ.get("MODEL_STEPS", STEPS[store])), Counter(), time.monotonic()
    remove_delays(monkeypatch)
    with (
        tempfile.TemporaryDirectory(dir=MEMORY) as folder,
        listening() as listener,
        serve() as one,
        serve() as other,
    ):

        def machine():
            root = Path(tempfile.mkdtemp(dir=folder))
            if store == "sqlite":
                new_sqlite_store(root)
            else:
                for name, value in request.getfixturevalue("postgres").new_environment().items():
                    monkeypatch.setenv(name, value)
            one.seen.clear()
            other.seen.clear()
            return Machine(Deployment(root, listener), (one, other), tally, round_seed)

        round_seed = SEED
        while (left := steps - tally["steps"]) > 0:
            examples = min(EXAMPLES_A_ROUND, -(-left // STEPS_AN_EXAMPLE))
            print(f"{tally['steps']:,} steps so far. The next round is MODEL_SEED={round_seed}.", flush=True)
            run_state_machine_as_test(seed(round_seed)(machine), settings=_settings(examples))
            round_seed += 1

    print(*(f"{count:8,}  {name}" for name, count in sorted(tally.items())), sep="\n")
    print(
        f"{tally['steps']:,} steps on {store}, {(time.monotonic() - started) / tally['steps'] * 1000:.0f} ms each."
    )
    if steps >= STEPS["sqlite"]:
        assert [name for name in MUST_HAPPEN if not tally[name]] == []
