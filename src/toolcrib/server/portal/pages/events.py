"""Events, and the subscriptions that they are delivered to."""

from starlette.responses import Response

from toolcrib.app.events import Wanted
from toolcrib.core.errors import UsageError
from toolcrib.core.events import Subscription
from toolcrib.core.principal import for_organization
from toolcrib.server.portal.forms import Form
from toolcrib.server.portal.rendering import counted
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import action, form_page, view

SHOWN = 50


@view("/events")
def events(request: PageRequest) -> Response:
    wanted = Wanted(
        trigger=request.query("trigger") or None,
        trigger_id=request.query("of") or None,
        failed=request.query("show") == "failed",
    )
    found = request.app.events.newest(request.principal, wanted, request.query("before") or None, SHOWN + 1)
    slugs = [trigger.slug for _, trigger in request.app.triggers.definitions(request.principal)]
    last = found[SHOWN - 1] if len(found) > SHOWN else None
    return request.page("events.html", events=found[:SHOWN], last=last, failed=wanted.failed, slugs=slugs)


@action("/events/rerun")
def rerun(request: PageRequest) -> Response:
    form = request.form()
    counts = request.app.events.run_again(request.principal, form["event"] or None, form["trigger"] or None)
    notice = "{emitted} emitted, {skipped} filtered out by the condition, {failed} still failing.".format(
        **counts
    )
    return request.redirect("/events?show=failed" if counts["failed"] else "/events", notice)


@view("/events/{id}")
def event(request: PageRequest, id: str) -> Response:
    found = request.app.events.get(request.principal, id)
    return request.page(
        "event.html", event=found, deliveries=request.app.subscriptions.deliveries_of(request.principal, id)
    )


def _list(request: PageRequest, form: Form, made: Subscription | None = None) -> Response:
    cases = request.app.subscriptions
    return request.page(
        "subscriptions.html",
        form=form,
        made=made,
        subscriptions=cases.list(request.principal),
        backlog=cases.backlog(),
    )


@form_page("/subscriptions")
def subscriptions(request: PageRequest) -> Response:
    form = request.form({"whose": "own"})
    if request.posted:
        if request.is_repeat(form["url"]):
            return request.redirect("/subscriptions", "That subscription was already created.")
        with form.attempt({" no trigger": "triggers"}, otherwise="url"):
            principal = for_organization(request.principal) if form["whose"] == "all" else request.principal
            made = request.app.subscriptions.add(
                principal,
                form.required("url"),
                form.words("triggers"),
                allow_private=bool(form["allow_private"]),
            )
            return _list(request, Form({"whose": "own"}), made)
    return _list(request, form)


def _act(request: PageRequest, id: str) -> Response:
    cases, me, form = request.app.subscriptions, request.principal, request.form()
    cases.get(me, id)
    match form["do"]:
        case "resend":
            notice = f"{counted(cases.resend(me, id, form['event'] or None), 'event')} will be sent again."
            return request.redirect(f"/events/{form['event']}" if form["event"] else request.path, notice)
        case "rotate" if request.is_repeat():
            return request.redirect("/subscriptions", "The subscription's secret was already replaced.")
        case "rotate":
            return _list(request, Form({"whose": "own"}), cases.rotate_secret(me, id))
        case "pause" | "resume":
            changed = cases.change(me, id, enabled=form["do"] == "resume")
            if changed.secret:
                return _list(request, Form({"whose": "own"}), changed)
            return request.redirect(
                request.path,
                "Resumed."
                if changed.enabled
                else "The subscription is paused. Its deliveries wait until you resume it.",
            )
        case "delete":
            cases.delete(me, id)
            return request.redirect("/subscriptions", "The subscription is deleted.")
    raise UsageError("A subscription has no such action.")


@form_page("/subscriptions/{id}")
def subscription(request: PageRequest, id: str) -> Response:
    if request.posted:
        return _act(request, id)
    cases, me = request.app.subscriptions, request.principal
    found = cases.deliveries(
        me, id, request.query("status") or None, request.query("before") or None, SHOWN + 1
    )
    last = {"id": found[SHOWN - 1].event_id} if len(found) > SHOWN else None
    failed = cases.backlog().get((id, "failed"), 0)
    return request.page(
        "subscription.html",
        subscription=cases.get(me, id),
        deliveries=found[:SHOWN],
        last=last,
        failed=failed,
    )
