"""The page that shows a change before it is made. Confirming sends the same form again, with the review's stamp."""

from starlette.responses import Response

from toolcrib.review.change import KINDS
from toolcrib.review.pending import ReviewNeeded
from toolcrib.review.report import HEADINGS, MOST_ROWS, tally
from toolcrib.server.portal.request import CONFIRMED, PageRequest


def review_page(request: PageRequest, pending: ReviewNeeded) -> Response:
    sent = request.sent.multi_items() if request.sent else ()
    # Where the list is cut, what concerns an agent is still on it.
    changes = sorted(
        pending.changes, key=lambda change: (not change.slug.startswith("agent "), not change.agents)
    )
    return request.page(
        "review.html",
        question=request.question,
        pending=pending,
        tally=tally(changes),
        agents=sorted({id for change in changes if change.kind != "safe" for id in change.agents}),
        groups=[(kind, HEADINGS[kind], [each for each in changes if each.kind == kind]) for kind in KINDS],
        most=MOST_ROWS,
        fields=[(name, value) for name, value in sent if name not in ("csrf", "do", CONFIRMED)],
        form=request.form(),
    )
