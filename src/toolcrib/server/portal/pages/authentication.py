"""Which credential a toolkit's requests carry."""

from starlette.responses import Response

from toolcrib.core.http import FIELD_NAME
from toolcrib.core.records import Secret
from toolcrib.core.tool import Json
from toolcrib.credentials.kinds import KeyValue, OAuthApp, Value
from toolcrib.credentials.schemes import suggestions
from toolcrib.publishing.portal_trust import needs_admin
from toolcrib.server.portal.editing import SEEN, Edit, Opened, open_toolkit, put, stamp
from toolcrib.server.portal.forms import FieldError, Form, blaming
from toolcrib.server.portal.pages.secrets import visible_secrets
from toolcrib.server.portal.rendering import reference
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import form_page
from toolcrib.server.portal.secret_form import KINDS, Typed, secret_in, suggested_fields

_KEYS = ("secret", "oauth", "per_user")


def _attach(edit: Edit, name: str, owner: str | None, value: Value | None) -> None:
    edit.personal_secret = owner is not None
    edit.keys |= {"oauth": name, "per_user": True} if isinstance(value, OAuthApp) else {"secret": name}
    # Pairs go nowhere by themselves, so each becomes a header unless the headers say otherwise.
    if isinstance(value, KeyValue) and not any("${secret." in text for text in edit.keys["headers"].values()):
        edit.keys["headers"] |= {
            key: f"${{secret.{key}}}" for key in value.values if FIELD_NAME.fullmatch(key)
        }


def _save(opened: Opened, form: Form, part: object, offered: dict[str, Secret]) -> Response:
    request, typed = opened.request, list[Typed]()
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
                needs_admin(request.author, None if secret.owner else "attach a secret of the organization")
            _attach(edit, secret.name, secret.owner, request.services.keeper.secrets.open(secret))
        elif form["mode"] == "new":
            typed.append(secret_in(request, form))
            _attach(edit, typed[0].name, typed[0].owner, typed[0].value)
        put(edit.keys, "headers", edit.keys["headers"])
    for each in typed:
        each.store(request)
    return request.redirect(request.path, "Saved. The next call uses it.")


@form_page("/toolkits/{kit}/authentication")
def authentication(request: PageRequest, kit: str) -> Response:
    opened = open_toolkit(request, kit)
    toolkit, part = opened.toolkit, [opened.keys.get(key) for key in (*_KEYS, "headers")]
    # A personal secret serves only its owner's own toolkit.
    usable = [secret for secret in visible_secrets(request) if secret.owner in (None, toolkit.owner)]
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
    values: Json = {"offered": offered, "attached": attached, "secret_name": name, "kinds": KINDS}
    return request.page("authentication.html", opened=opened, form=form, **values)
