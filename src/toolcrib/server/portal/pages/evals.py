"""Trying requests on an agent, to see whether search and the model pick the right tools."""

from starlette.responses import Response

from toolcrib.net.model import configured_model
from toolcrib.policy.identity import acting_as
from toolcrib.server.portal.pages.agents import open_agent
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import form_page


@form_page("/agents/{name}/evals")
def evaluate(request: PageRequest, name: str) -> Response:
    opened, form, report = open_agent(request, name), request.form(), None
    has_model = request.principal.admin and configured_model() is not None
    if request.posted:
        with form.attempt(otherwise="cases"):
            form.required("cases")
            principal = acting_as(request.principal, request.catalog, agent=opened.subject.id)
            use_model = has_model and bool(form["use_model"])
            report = request.wait(
                request.app.evals.run(principal, form.document("cases") or [], use_model=use_model)
            )
    return request.page("agent_evals.html", opened=opened, form=form, report=report, has_model=has_model)
