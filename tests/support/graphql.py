"""A scripted GraphQL API, which graphql-core executes, and a real PostGraphile."""

from contextlib import contextmanager
from functools import partial

from graphql import build_schema, graphql_sync

from support.node import NODE_FOLDER, node_with
from support.programs import free_port, is_listening, running

TRACKER = """
scalar JSON
"An ISO 8601 date." scalar DateTime
enum State { OPEN CLOSED }
interface Node { id: ID! }
type User implements Node { id: ID!  name: String!  email: String  tickets(first: Int): TicketConnection! }
type Bot implements Node { id: ID!  name: Int }
union Actor = User | Bot
type Ticket implements Node {
  id: ID!  title: String!  state: State!  due: DateTime  extra: JSON  author: Actor  owner: User
  old: String @deprecated(reason: "Gone.")  note(language: String!): String  root: Query
}
type PageInfo { hasNextPage: Boolean!  endCursor: String }
type TicketEdge { cursor: String!  node: Ticket! }
type TicketConnection { edges: [TicketEdge!]!  pageInfo: PageInfo!  totalCount: Int! }
input Filter { state: State  title: String  or: [Filter!] }
input Reference @oneOf { id: ID  title: String }
input Change { title: String  due: DateTime  labels: [String!] = [] }
type Problem { code: String  message: String! }
type Changed { clientMutationId: String  ticket: Ticket  problems: [Problem!]! }
type AdminMutations { purge: Boolean  ban(user: ID!): Boolean }
type Query {
  "List a team's tickets."
  tickets(team: ID!, filter: Filter, open: Boolean = true, first: Int, after: String): TicketConnection!
  ticket(by: Reference!): Ticket
  node(id: ID!): Node
  version: String @deprecated(reason: "Use status.")
}
type Mutation {
  updateTicket(id: ID!, change: Change!): Changed  createTicket(title: String!): Ticket  admin: AdminMutations
}
"""


def _refuse(*_, **__):
    raise PermissionError("You may not read this.")


def ticket(number):
    owner = {"__typename": "User", "id": "u1", "name": "Owner", "email": "owner@example.com"}
    return {"__typename": "Ticket", "id": f"t{number}", "title": f"Ticket {number}", "state": "OPEN"} | {
        "author": owner,
        "owner": owner,
        "note": _refuse,
    }


def _tickets(_, first=120, after="0", **__):
    numbers = range(int(after), min(int(after) + first, 120))
    return {
        "edges": [{"cursor": str(number + 1), "node": ticket(number)} for number in numbers],
        "pageInfo": {"hasNextPage": numbers.stop < 120, "endCursor": str(numbers.stop)},
        "totalCount": 120,
    }


def answering(sdl=TRACKER, **more):
    """For `upstream.on`."""
    schema = build_schema(sdl)
    root = {
        "tickets": _tickets,
        "ticket": lambda _, by: ticket(7) if by != {"id": "secret"} else _refuse(),
        "updateTicket": lambda _, id, change: {"ticket": ticket(1) | change, "problems": []},
        "admin": {"purge": _refuse, "ban": True},
    }
    return lambda seen: (
        graphql_sync(
            schema, seen.json["query"], root | more, variable_values=seen.json.get("variables")
        ).formatted
    )


@contextmanager
def postgraphile(folder, database_url):
    """Yields its endpoint."""
    port, program = free_port(), NODE_FOLDER / "node_modules/postgraphile/cli.js"
    words = [
        node_with("postgraphile"),
        program,
        "-c",
        database_url,
        "-n",
        "127.0.0.1",
        "-p",
        str(port),
        "-q",
        "/graphql",
    ]

    with running(folder, [*words, "--disable-graphiql", "--disable-query-log"], partial(is_listening, port)):
        yield f"http://127.0.0.1:{port}/graphql"
