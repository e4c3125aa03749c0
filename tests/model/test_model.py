"""Random sequences of changes, calls and reads must come out as the reference says.

MODEL_STEPS, MODEL_SEED and MODEL_STORE (sqlite or postgresql) choose another run. MODEL_SHRINK=1 shortens a failure.
"""

import math
import os
import time

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from model.machine import Machine

STEPS = {"sqlite": 2000, "postgresql": 200}
STEPS_AN_EXAMPLE = 200
EXAMPLES_A_ROUND = 10  # after these, Hypothesis would mostly vary the examples that it has run
SEED = int(os.environ.get("MODEL_SEED", 0))

# A run in which one of these never happens has stopped testing it.
MUST_HAPPEN = (
    *("call: ran", "call: unknown_tool", "call: unauthorized", "call: forbidden", "call: not_connected"),
    *("call: credential", "call: invalid_arguments", "call: approval_required", "approval: used"),
    *("approval: denied", "inner call: ran beside a brought credential", "log row: withheld", "restart"),
    *(
        "approval: its decider could no longer give it",
        "member's key: has the tool",
        "credential: a user's secret",
    ),
    *("approval: by a toolkit", "approval: used, by a named approver", "hook: refused"),
    *("bound: a user", "bound: no user", "log row: its note is hidden"),
    *("credential: an account's own variable", "credential: kept elsewhere", "change: renew_account"),
    *("webhook: stored", "webhook: a repeat", "webhook: refused", "events: some are withheld"),
    *("code: paused", "code: resumed to its end"),
    *("change: import_edition", "change: go_back", "change: review_deletion"),
    *("pinned tool: renamed or deleted, ran", "pinned tool: renamed or deleted, approval_required"),
)


def _run_round(new_run, number, examples):
    @seed(number)
    def machine():
        return Machine(new_run(), number)

    phases = [Phase.generate, *[Phase.shrink] * ("MODEL_SHRINK" in os.environ)]
    how = settings(
        max_examples=examples,
        stateful_step_count=STEPS_AN_EXAMPLE + 1,
        phases=phases,
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
    )
    run_state_machine_as_test(machine, settings=how)


@pytest.mark.timeout(0 if "MODEL_STEPS" in os.environ else 600)
@pytest.mark.parametrize("store", os.environ.get("MODEL_STORE", "sqlite postgresql").split())
def test_toolcrib_does_what_the_reference_does(store, new_run, tally):
    steps, number, started = int(os.environ.get("MODEL_STEPS", STEPS[store])), SEED, time.monotonic()
    while (left := steps - tally["steps"]) > 0:
        print(f"{tally['steps']:,} steps so far. The next round is MODEL_SEED={number}.", flush=True)
        _run_round(lambda: new_run(store), number, min(EXAMPLES_A_ROUND, math.ceil(left / STEPS_AN_EXAMPLE)))
        number += 1

    print(*(f"{count:8,}  {name}" for name, count in sorted(tally.items())), sep="\n")
    print(
        f"{tally['steps']:,} steps on {store}, {(time.monotonic() - started) / tally['steps'] * 1000:.0f} ms each."
    )
    if steps >= STEPS["sqlite"]:
        assert [name for name in MUST_HAPPEN if not tally[name]] == []
