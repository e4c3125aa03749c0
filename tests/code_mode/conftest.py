import pytest

from support.rules import PAYMENTS


@pytest.fixture
def coder(shop):
    """An agent with code mode, whose refunds need approval."""
    tools = {
        slug: {"toolkit": "shop", "description": f"Does {slug}.", **keys} for slug, keys in PAYMENTS.items()
    }
    listed = ["listOrders", "refund", "addNote"]
    return shop.tools(**tools).agent(
        tools=listed, code_mode=True, require_approval=["refund"], self_approval=True
    )


@pytest.fixture
def run(coder):
    """Runs code, or resumes a run, on the files as they are at the first use."""
    cribs = []

    def running(code=None, *, user="ann", agent="support", **arguments):
        cribs[:] = cribs or [coder.crib()]
        running.crib = cribs[0]
        return cribs[0].execute("run_code", {"code": code} if code else arguments, user, agent)

    running.restart = lambda: cribs.pop().close()
    return running
