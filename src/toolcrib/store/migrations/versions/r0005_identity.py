"""Who made a key or decided an approval, what is personal, deleted toolkits' versions, and a call's environment."""

import json

from alembic import op
from sqlalchemy import Boolean, Column, Connection, Text, false, text

revision = "0005"
down_revision = "0004"

# What the new columns would have held, as far as the audit trail and the versions still tell.
_BACKFILL = (
    """UPDATE api_keys SET made_by = COALESCE(owner, (SELECT MIN(actor) FROM audit JOIN people ON actor = people.name
    WHERE action = 'key.create' AND target = api_keys.id))""",
    """UPDATE secrets SET personal = TRUE WHERE owner IN (SELECT name FROM people) AND 'secret ' || name || ' of '
    || owner IN (SELECT target FROM audit WHERE action = 'secret.set')""",
    """UPDATE approvals SET decider = CASE WHEN decided_by = user_id THEN 'self' ELSE 'person:' || decided_by END
    WHERE status = 'approved' AND id IN (SELECT target FROM audit JOIN people ON actor = people.name)""",
    """UPDATE calls SET private_to = user_id WHERE user_id IN (SELECT name FROM people)
    AND (toolkit IS NULL OR user_id || '/' || toolkit IN (SELECT toolkit FROM versions))""",
    """UPDATE calls SET private_to = user_id WHERE id IN (SELECT parent FROM calls WHERE private_to IS NOT NULL)""",
)


def upgrade() -> None:
    op.create_table(
        "retired_versions",
        Column("toolkit", Text, primary_key=True),
        Column("version", Text, primary_key=True),
    )
    op.add_column("api_keys", Column("made_by", Text))
    op.add_column("secrets", Column("personal", Boolean, nullable=False, server_default=false()))
    op.add_column("approvals", Column("decider", Text))
    op.add_column("calls", Column("private_to", Text))
    op.add_column("calls", Column("environment", Text))
    for statement in _BACKFILL:
        op.execute(statement)
    _retire_versions_of_deleted_toolkits(op.get_bind())


def _retire_versions_of_deleted_toolkits(connection: Connection) -> None:
    living = set(connection.scalars(text("SELECT id FROM documents WHERE kind = 'toolkit'")))
    for manifest in connection.scalars(text("SELECT body FROM catalogs")).all():
        for digest in json.loads(manifest)["toolkits"]:
            toolkit = json.loads(
                connection.scalar(text("SELECT content FROM blobs WHERE hash = :hash"), {"hash": digest})
            )
            living.add("/".join(filter(None, (toolkit.get("owner"), toolkit["slug"]))))
    retire = text("INSERT INTO retired_versions SELECT toolkit, version FROM versions WHERE toolkit = :id")
    for id in set(connection.scalars(text("SELECT toolkit FROM versions"))) - living:
        connection.execute(retire, {"id": id})
