"""Rate limits, over a sliding window that every server shares."""

import time

import msgspec
from sqlalchemy import delete, func, select

from toolcrib.store.database import Database
from toolcrib.store.tables import rate_hits


def admit(database: Database, bucket: str, calls: int, seconds: float) -> float:
    """Count one call and give 0, or give the seconds until there is room for it."""
    now = time.time()
    with database.transaction(fsync=False) as connection:
        database.lock(connection, f"rate.{bucket}")
        live = (rate_hits.c.bucket == bucket) & (rate_hits.c.expires_at > now)
        used, soonest = connection.execute(
            select(func.count(), func.min(rate_hits.c.expires_at)).where(live)
        ).one()
        if used >= calls:
            return float(soonest - now)
        connection.execute(
            delete(rate_hits).where(rate_hits.c.bucket == bucket, rate_hits.c.expires_at <= now)
        )
        connection.execute(rate_hits.insert().values(bucket=bucket, expires_at=now + seconds))
    return 0.0


def bucket_of(agent: str, user_id: str | None) -> str:
    return msgspec.json.encode((agent, user_id)).decode()


def forget_agent(database: Database, agent: str) -> None:
    start = bucket_of(agent, None).removesuffix("null]")
    with database.transaction() as connection:
        connection.execute(delete(rate_hits).where(rate_hits.c.bucket.startswith(start, autoescape=True)))
