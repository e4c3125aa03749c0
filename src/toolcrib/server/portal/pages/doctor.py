"""Checking the installation."""

from starlette.responses import Response

from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import form_page

_ORDER = ("failed", "warning", "ok")


@form_page("/doctor", "admin")
def doctor(request: PageRequest) -> Response:
    """Only a press of the button checks, since that sends a request to every toolkit's server."""
    found = (
        request.wait(request.app.doctor.check(request.principal, request.public_url))
        if request.posted
        else []
    )
    return request.page("doctor.html", findings=sorted(found, key=lambda each: _ORDER.index(each.status)))
