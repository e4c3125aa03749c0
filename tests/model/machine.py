"""The state machine: make a change, then call and read, and compare each with the reference."""

from collections import Counter

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from model.moves import agents, approvals, code, credentials, editions, people, syncing, toolkits, triggers
from model.probes.calling import check_call, random_call
from model.probes.reading import READS

SHOWN_ON_FAILURE = 400  # lines of the trace


def restart(run):
    run.trace.append("restart")
    run.tally["restart"] += 1
    run.deployment.stop()
    run.deployment.start()


# Each with its weight.
MOVES = {restart: 0.3}
for kind in (toolkits, editions, agents, people, credentials, approvals, code, syncing, triggers):
    MOVES |= kind.MOVES
OPENING = (
    people.set_up,
    credentials.set_up,
    *[people.invite, toolkits.create_toolkit, agents.create_agent] * 2,
)

seeds = st.binary(min_size=4, max_size=4)


class Machine(RuleBasedStateMachine):
    """Hypothesis draws one seed a step, and the step picks its move and details from that.

    A rule for each move would give all the same weight and switch many off in each example, and a draw for
    each detail would outgrow what Hypothesis keeps of an example. The faults sought here need long sequences.
    """

    def __init__(self, run, seed):
        super().__init__()
        self.run, self._seed, self._drawn = run, seed, Counter()

    def _play(self, seed, moves):
        run = self.run
        self._drawn[seed] += 1  # Hypothesis repeats values, and the steps should still differ
        run.random.seed(f"{self._seed} {seed} {self._drawn[seed]}")
        try:
            for move in moves:
                move(run)
                run.compare_audit()
        except Exception as error:
            error.add_note("\n".join(["It followed on:", *run.trace[-SHOWN_ON_FAILURE:]]))
            raise

    @initialize(seed=seeds)
    def begin(self, seed):
        self._play(seed, OPENING)

    @rule(seed=seeds)
    def step(self, seed):
        self._play(seed, [_step])

    def teardown(self):
        self.run.close()


def _step(run):
    run.touched, run.touched_user, before = None, None, len(run.trace)
    while len(run.trace) == before:  # a move does nothing where it finds nothing to change
        run.random.choices(list(MOVES), list(MOVES.values()))[0](run)
    run.compare_audit()
    check_call(run, random_call(run, run.touched if run.chance(0.8) else None))
    run.pick(READS)(run)
    run.tally["steps"] += 1
