"""Rate limits, over a sliding window that every server shares."""

import time

import msgspec
from sqlalchemy import delete, func, select

from toolcrib.store.database import Database
from toolcrib.store.tables import rate_hits

SKEW_SECONDS = 2  # between the clocks of two servers


def admit(database: Database, bucket: str, calls: int, seconds: float) -> tuple[bool, float]:
    """Whether there was room for one more call, and when it will stop counting or else when there will be."""
    this, end = rate_hits.c.bucket == bucket, rate_hits.c.expires_at
    with database.transaction(fsync=False) as connection:
        database.lock(connection, f"rate.{bucket}")
        now = time.time()
        # A call that seems to lie in the future was counted under a longer limit, or before the clock was set back.
        is_live = (end > now) & (end <= now + seconds + SKEW_SECONDS)
        used, soonest = connection.execute(select(func.count(), func.min(end)).where(this, is_live)).one()
        if used >= calls:
            return False, min(float(soonest), now + seconds)
        connection.execute(delete(rate_hits).where(this, ~is_live))
        connection.execute(rate_hits.insert().values(bucket=bucket, expires_at=now + seconds))
    return True, now + seconds


def give_back(database: Database, bucket: str, until: float) -> None:
    with database.transaction(fsync=False) as connection:
        connection.execute(delete(rate_hits).filter_by(bucket=bucket, expires_at=until))


def bucket_of(agent: str, user_id: str | None) -> str:
    return msgspec.json.encode((agent, user_id)).decode()


def forget_agent(database: Database, agent: str) -> None:
    start = bucket_of(agent, None).removesuffix("null]")
    with database.transaction() as connection:
        connection.execute(delete(rate_hits).where(rate_hits.c.bucket.startswith(start, autoescape=True)))
