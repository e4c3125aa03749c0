"""Which credential a toolkit's requests carry."""

from starlette.responses import Response

from toolcrib.core.auth_schemes import suggestions
from toolcrib.core.header_references import SecretKeys, fitted_headers, stale_headers
from toolcrib.core.records import Secret
from toolcrib.core.tool import Json
from toolcrib.server.portal.editing import SEEN, Edit, OpenToolkit, open_toolkit, put, stamp
from toolcrib.server.portal.forms import FieldError, Form, blaming
from toolcrib.server.portal.rendering import reference
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import form_page
from toolcrib.server.portal.secret_form import kind_forms, secret_in, suggested_fields

_KEYS = ("secret", "oauth", "per_user")


def _attach(edit: Edit, name: str, owner: str | None, kind: str) -> None:
    edit.personal_secret = owner is not None
    edit.keys |= {"oauth": name, "per_user": True} if kind == "oauth-app" else {"secret": name}


def _fitted(typed: dict[str, str], earlier: dict[str, str], keys: SecretKeys) -> dict[str, str]:
    """A header that was left as it was goes with the old secret. One that was just typed must be right."""
    stale = stale_headers(typed, keys)
    for name in (name for name in stale if typed[name] != earlier.get(name)):
        raise FieldError(
            "headers",
            f"{name} names a key that the secret does not have. It has: {', '.join(keys.names) or 'none'}.",
        )
    return fitted_headers(typed, stale, keys)


def _save(opened: OpenToolkit, form: Form, part: object, offered: dict[str, Secret]) -> Response:
    request, headers, keys = opened.request, form.pairs("headers", ":"), SecretKeys()
    with opened.editing("toolkit.authenticate", form, part) as edit:
        for key in _KEYS:
            edit.keys.pop(key, None)
        edit.personal_secret = False
        if form["mode"] == "own":
            edit.keys["per_user"] = True
        elif form["mode"] == "existing":
            if (secret := offered.get(form["existing"])) is None:
                raise FieldError("existing", "Choose a secret, or create one.")
            with blaming("existing"):
                keys = request.app.secrets.keys_of(request.principal, secret)
            _attach(edit, secret.name, secret.owner, secret.kind)
        elif form["mode"] == "new":
            typed = secret_in(request, form)
            keys = typed.secret_keys
            _attach(edit, typed.name, typed.owner, typed.kind)
            edit.also = lambda: typed.store(request)
        if not edit.keys.get("per_user"):
            headers = _fitted(headers, opened.toolkit.headers, keys)
        elif not opened.toolkit.per_user:  # an account has one value
            stale = stale_headers(opened.toolkit.headers, SecretKeys(("value",)))
            headers = {
                n: text for n, text in headers.items() if n not in stale or text != opened.toolkit.headers[n]
            }
        put(edit.keys, "headers", headers)
    removed = [name for name in form.pairs("headers", ":") if name not in headers]
    note = f" These headers named the old secret's keys, and are removed: {', '.join(removed)}." * bool(
        removed
    )
    return request.redirect(request.path, f"Saved. The next call uses it.{note}")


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
