"""Few names, so that namesakes and clashes are common."""

from model.reference.state import Rule

FIRST_ADMIN = "admin-1"  # who stays one
MEMBERS = ("member-1", "member-2")
USERS = (*MEMBERS, "user-1")
ROLES = ("member", "approver", "admin")
TOOLKITS = ("shop", "diary")
AGENTS = ("clerk", "helper", "scout")
SECRETS = ("token", *TOOLKITS)
NOTES = (*["a note"] * 5, *["large"] * 3, "vetoed")
SITES = (*["north", "south"] * 4, "{site}")
OPTIONAL_ARGUMENTS = ("customer", "region")


def variable_of(secret):
    return f"MODEL_SECRET_{secret.upper()}"


def prefix(owner, toolkit):
    return f"my_{toolkit}" if owner else toolkit


def slugs(owner, toolkit):
    return [f"{prefix(owner, toolkit)}_{word}" for word in ("a1", "a2", "b1", "b2")]


def wildcards(owner, toolkit):
    return [f"{prefix(owner, toolkit)}_{pattern}" for pattern in ("*", "*", "a*", "*1")]


def paths(toolkit):
    return [f"/{toolkit}/{number}" for number in range(5)]


def imported(path):
    """The slug that an import gives the operation at /TOOLKIT/WORD."""
    return path.strip("/").replace("/", "_").upper()


def rules(run, owner):
    """Nobody else sees what is personal, so its rules name no approvers."""
    kinds = run.some([{"writes": True}, {"note": "large"}, {"writes": True, "note": "large"}], 0.35)
    approvers = [()] if owner else [(), (), ("member-1",), ("member-*",), (FIRST_ADMIN, "member-2")]
    return tuple(Rule(**kind, approvers=run.pick(approvers)) for kind in kinds)
