"""Which credential a toolkit's requests carry."""

from starlette.responses import Response

from toolcrib.core.account_values import account_variables
from toolcrib.core.auth_schemes import suggestions
from toolcrib.core.errors import NotFoundError
from toolcrib.core.header_references import SecretKeys, fitted_headers, stale_headers
from toolcrib.core.principal import for_organization
from toolcrib.core.records import Secret
from toolcrib.core.tool import Json
from toolcrib.server.portal.editing import SEEN, Edit, OpenToolkit, open_toolkit, put, stamp
from toolcrib.server.portal.forms import FieldError, Form, blaming
from toolcrib.server.portal.pages.accounts import connect_failure
from toolcrib.server.portal.rendering import reference
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import action, form_page
from toolcrib.server.portal.secret_form import kind_forms, secret_in, suggested_fields
from toolcrib.workspace.writing import as_yaml

_KEYS = ("secret", "oauth", "per_user")
_CHOICE = ("mode", "existing", "oauth_for")  # the form's fields that set those keys
_FURTHER = ("certificate", "extra_secrets")
_DOCUMENTS = ("variables", "oauth_options")
_FIELDS = {key: key for key in ("headers", *_DOCUMENTS)} | {"A personal secret": "secret_place"}


def _attach(edit: Edit, form: Form, name: str, owner: str | None, kind: str) -> None:
    edit.personal_secret = owner is not None
    if kind == "oauth-app":
        edit.keys["oauth"] = name
        put(edit.keys, "per_user", form["oauth_for"] != "organization")
    else:
        edit.keys["secret"] = name


def _choose(opened: OpenToolkit, edit: Edit, form: Form, offered: dict[str, Secret]) -> SecretKeys:
    """Sets the credential that was chosen, and gives the keys that its headers may name."""
    request = opened.request
    for key in _KEYS:
        edit.keys.pop(key, None)
    edit.personal_secret = False
    if server := edit.keys.get("mcp"):
        put(server, "oauth", form["mode"] == "server")
    if form["mode"] in ("own", "server"):
        put(edit.keys, "per_user", form["mode"] == "own" or form["oauth_for"] != "organization")
    elif form["mode"] == "existing":
        if (secret := offered.get(form["existing"])) is None:
            raise FieldError("existing", "Choose a secret, or create one.")
        _attach(edit, form, secret.name, secret.owner, secret.kind)
        with blaming("existing"):
            return request.app.secrets.keys_of(request.principal, secret)
    elif form["mode"] == "new":
        typed = secret_in(request, form)
        _attach(edit, form, typed.name, typed.owner, typed.kind)
        edit.also = lambda: typed.store(request)
        return typed.secret_keys
    return SecretKeys()


def _add_further(edit: Edit, form: Form, offered: dict[str, Secret]) -> None:
    """A toolkit's secrets are all the organization's, or all its owner's."""
    chosen = {"certificate": form.words("certificate"), "extra_secrets": form.words("extra_secrets")}
    has_main = edit.keys.get("secret") or edit.keys.get("oauth")
    places = {bool(edit.personal_secret)} if has_main else set()
    for key, references in chosen.items():
        for each in references:
            if each not in offered:
                raise FieldError(key, f"There is no secret {each[:100]}.")
            places.add(offered[each].owner is not None)
            if len(places) > 1:
                raise FieldError(
                    key, "A toolkit cannot mix personal secrets with secrets of the organization."
                )
        names = [offered[each].name for each in references]
        put(edit.keys, key, names if key == "extra_secrets" else "".join(names[:1]))
    edit.personal_secret = places == {True}


def _fitted(typed: dict[str, str], earlier: dict[str, str], keys: SecretKeys) -> dict[str, str]:
    """A header that was left as it was goes with the old secret. One that was just typed must be right."""
    stale = stale_headers(typed, keys)
    for name in (name for name in stale if typed[name] != earlier.get(name)):
        raise FieldError(
            "headers",
            f"{name} names a key that the secret does not have. It has: {', '.join(keys.names) or 'none'}.",
        )
    return fitted_headers(typed, stale, keys)


def _save(opened: OpenToolkit, form: Form, first: Json, part: object, offered: dict[str, Secret]) -> Response:
    """What the form cannot show, such as a key beside OAuth, stays for as long as its part is not touched."""
    request, toolkit, headers = opened.request, opened.toolkit, form.pairs("headers", ":")
    touched = {name for name in (*_CHOICE, *_FURTHER, *_DOCUMENTS) if form[name] != first[name].strip()}
    touched -= {"existing"} if form["mode"] != "existing" else set()
    with opened.editing("toolkit.authenticate", form, part) as edit:
        edit.personal_secret, keys = toolkit.secret_owner is not None, None
        if touched & set(_CHOICE):
            keys = _choose(opened, edit, form, offered)
        elif headers != opened.keys.get("headers", {}):
            attached = offered.get(first["existing"])
            with blaming("headers"):
                keys = request.app.secrets.keys_of(request.principal, attached) if attached else SecretKeys()
        if touched - set(_DOCUMENTS):
            _add_further(edit, form, offered)
        for name in touched & set(_DOCUMENTS):
            put(edit.keys, name, form.document(name) if form[name] else None)
        if keys is not None and not (edit.keys.get("per_user") or edit.keys.get("extra_secrets")):
            keys = SecretKeys(("value",)) if edit.keys.get("oauth") or form["mode"] == "server" else keys
            headers = _fitted(headers, toolkit.headers, keys)
        elif edit.keys.get("per_user") and not toolkit.per_user:  # an account has one value
            stale = stale_headers(toolkit.headers, SecretKeys(("value",)))
            headers = {n: text for n, text in headers.items() if n not in stale or text != toolkit.headers[n]}
        put(edit.keys, "headers", headers)
    removed = [name for name in form.pairs("headers", ":") if name not in headers]
    note = f" These headers used keys of the old secret, so they were removed: {', '.join(removed)}." * bool(
        removed
    )
    return request.redirect(request.path, f"Saved. The next call uses it.{note}")


@action("/toolkits/{kit}/authentication/{id}/delete")
def delete_shared_account(request: PageRequest, kit: str, id: str) -> Response:
    opened, principal = open_toolkit(request, kit), for_organization(request.principal)
    if all(account.id != id for account in request.app.accounts.own(principal, opened.toolkit.id)):
        raise NotFoundError("The organization has no such account. It may have been deleted already.")
    note = request.app.accounts.disconnect(principal, id)
    return request.redirect(f"{opened.url}/authentication", f"The account is deleted. {note or ''}".strip())


@form_page("/toolkits/{kit}/authentication")
def authentication(request: PageRequest, kit: str) -> Response:
    opened = open_toolkit(request, kit)
    toolkit, part = (
        opened.toolkit,
        [opened.keys.get(key) for key in (*_KEYS, *_FURTHER, *_DOCUMENTS, "headers")],
    )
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
        "mode": "existing"
        if name
        else "server"
        if toolkit.uses_oauth
        else "own"
        if toolkit.per_user
        else "none",
        "oauth_for": "organization"
        if toolkit.uses_oauth and not toolkit.per_user and not toolkit.owner
        else "each",
        "certificate": reference(toolkit.secret_owner, toolkit.certificate) if toolkit.certificate else "",
        "extra_secrets": " ".join(reference(toolkit.secret_owner, each) for each in toolkit.extra_secrets),
        **{key: as_yaml(opened.keys[key]) if opened.keys.get(key) else "" for key in _DOCUMENTS},
        "existing": reference(toolkit.secret_owner, name or ""),
        "existing_place": place,
        "secret_place": "personal" if toolkit.owner else "organization",
        "secret_name": "" if reference(toolkit.owner, toolkit.slug) in offered else toolkit.slug,
        "headers": "\n".join(
            f"{header}: {value}" for header, value in opened.keys.get("headers", {}).items()
        ),
        SEEN: stamp(part),
    }
    form = request.form(defaults)
    if request.posted:
        with form.attempt(_FIELDS):
            return _save(opened, form, defaults, part, offered)
    values: Json = {"offered": offered, "attached": attached, "secret_name": name, "kinds": kind_forms()}
    if not (toolkit.per_user or toolkit.owner) and (
        toolkit.uses_oauth or toolkit.takes_key or account_variables(toolkit)
    ):
        values["shared"] = request.app.accounts.own(for_organization(request.principal), toolkit.id)
    values["failure"] = connect_failure(request)
    return request.page("authentication.html", opened=opened, form=form, **values)
