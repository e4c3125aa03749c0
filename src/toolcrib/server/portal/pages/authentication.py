"""Which credential a toolkit's requests carry."""

from collections.abc import Iterable

from starlette.responses import Response

from toolcrib.core.auth_schemes import suggestions
from toolcrib.core.http import FIELD_NAME
from toolcrib.core.records import Secret
from toolcrib.core.tool import Json
from toolcrib.server.portal.editing import SEEN, Edit, OpenToolkit, open_toolkit, put, stamp
from toolcrib.server.portal.forms import FieldError, Form, blaming
from toolcrib.server.portal.rendering import reference
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import form_page
from toolcrib.server.portal.secret_form import kind_forms, secret_in, suggested_fields

_KEYS = ("secret", "oauth", "per_user")


def _attach(edit: Edit, name: str, owner: str | None, kind: str, pair_names: Iterable[str]) -> None:
    edit.personal_secret = owner is not None
    edit.keys |= {"oauth": name, "per_user": True} if kind == "oauth-app" else {"secret": name}
    # Pairs go nowhere by themselves, so each becomes a header unless the headers say otherwise.
    if kind == "key-value" and not any("${secret." in text for text in edit.keys["headers"].values()):
        edit.keys["headers"] |= {key: f"${{secret.{key}}}" for key in pair_names if FIELD_NAME.fullmatch(key)}


def _save(opened: OpenToolkit, form: Form, part: object, offered: dict[str, Secret]) -> Response:
    request = opened.request
    with opened.editing("toolkit.authenticate", form, part) as edit:
        for key in _KEYS:
            edit.keys.pop(key, None)
        edit.keys["headers"], edit.personal_secret = form.pairs("headers", ":"), False
        if form["mode"] == "own":
            edit.keys["per_user"] = True
        elif form["mode"] == "existing":
            if (secret := offered.get(form["existing"])) is None:
                raise FieldError("existing", "Choose a secret, or create one.")
            with blaming("existing"):
                pair_names = request.app.secrets.pair_names(request.principal, secret)
            _attach(edit, secret.name, secret.owner, secret.kind, pair_names)
        elif form["mode"] == "new":
            typed = secret_in(request, form)
            _attach(edit, typed.name, typed.owner, typed.kind, typed.fields.get("values", ()))
            edit.also = lambda: typed.store(request)
        put(edit.keys, "headers", edit.keys["headers"])
    return request.redirect(request.path, "Saved. The next call uses it.")


@form_page("/toolkits/{kit}/authentication")
def authentication(request: PageRequest, kit: str) -> Response:
    opened = open_toolkit(request, kit)
    toolkit, part = opened.toolkit, [opened.keys.get(key) for key in (*_KEYS, "headers")]
    # A personal secret serves only its owner's own toolkit.
    usable = [
        secret
        for secret in request.app.secrets.list(request.principal)
        if secret.owner in (None, toolkit.owner)
    ]
    offered = {reference(secret.owner, secret.name): secret for secret in usable}
    name = toolkit.oauth or (None if toolkit.per_user else toolkit.secret)
    attached = offered.get(reference(toolkit.secret_owner, name or ""))
    place = "personal" if (attached.owner if attached else toolkit.owner) else "organization"
    defaults = suggested_fields(suggestions(toolkit)) | {
        "mode": "existing" if name else "own" if toolkit.per_user else "none",
        "existing": reference(toolkit.secret_owner, name or ""),
        "existing_place": place,
        "secret_place": "personal" if toolkit.owner else "organization",
        "secret_name": "" if reference(toolkit.owner, toolkit.slug) in offered else toolkit.slug,
        "headers": "\n".join(f"{header}: {value}" for header, value in toolkit.headers.items()),
        SEEN: stamp(part),
    }
    form = request.form(defaults)
    if request.posted:
        with form.attempt({"headers": "headers", "A personal secret": "secret_place"}):
            return _save(opened, form, part, offered)
    values: Json = {"offered": offered, "attached": attached, "secret_name": name, "kinds": kind_forms()}
    return request.page("authentication.html", opened=opened, form=form, **values)
