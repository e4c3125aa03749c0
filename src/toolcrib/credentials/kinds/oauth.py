"""OAuth clients: one that acts for itself, and an application through which users connect."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Literal

from msgspec.structs import replace

from toolcrib.core.addresses import origin_of
from toolcrib.core.errors import DefinitionError, UsageError
from toolcrib.core.form_fields import Control, FormField
from toolcrib.core.http import CONTROL, is_free_header
from toolcrib.core.tool import Json
from toolcrib.credentials.credential import Credential, token_credential, usual_prefix
from toolcrib.credentials.grants import Token
from toolcrib.credentials.kind import CredentialKind
from toolcrib.credentials.token_endpoint import request_token
from toolcrib.net.client import HttpClient
from toolcrib.shaping.conditions import check_expression

UNSTATED_LIFETIME = 3600

Pairs = dict[str, str]


def _rare(label: str, hint: str, control: Control = "line", *choices: str) -> FormField:
    return FormField(label, hint, control, choices=choices, is_rare=True)


def _rare_pairs(label: str, hint: str, flag: str) -> FormField:
    return FormField(label, hint, "pairs", (flag,), is_rare=True)


class OAuthClient(CredentialKind, frozen=True, kw_only=True):
    client_id: Annotated[str, FormField("Client ID")]
    client_secret: Annotated[str, FormField("Client secret", control="secret")] = ""
    scopes: Annotated[
        tuple[str, ...],
        FormField("Scopes", "The scopes to request, separated by spaces.", "words", ("--scope", "--scopes")),
    ] = ()
    client_auth: Annotated[
        Literal["basic", "body"] | None,
        FormField(
            "Client authentication",
            "How to send the client secret. "
            "By default it goes in a Basic header, and then in the body if that is refused.",
            "choice",
            choices=("basic", "body"),
        ),
    ] = None
    parameters: Annotated[
        Pairs,
        FormField(
            "Extra parameters",
            "Extra parameters for the first request, each as name=value, such as an audience or "
            "access_type=offline.",
            "pairs",
            ("--param",),
        ),
    ] = {}
    scope_separator: Annotated[
        str | None, _rare("Scope separator", "The character between scopes. Defaults to a space.")
    ] = None
    token_body: Annotated[
        Literal["form", "json"] | None,
        _rare(
            "Token request body",
            "The format of a token request's body. Defaults to a form.",
            "choice",
            "form",
            "json",
        ),
    ] = None
    token_headers: Annotated[
        Pairs, _rare_pairs("Token request headers", "Extra headers for token requests.", "--token-header")
    ] = {}
    rename: Annotated[
        Pairs,
        _rare_pairs(
            "Renamed parameters",
            "The provider's names for standard parameters, such as scope=user_scope. An empty name leaves one out.",
            "--rename",
        ),
    ] = {}
    token_path: Annotated[
        str | None,
        _rare("Token path", "Where the token is in the reply, such as data.access_token."),
    ] = None
    header: Annotated[
        str | None,
        _rare("Token header", "The header that carries the token. Defaults to Authorization."),
    ] = None
    prefix: Annotated[
        str | None,
        _rare(
            "Prefix",
            "A word to put before the token. "
            "Defaults to Bearer in the Authorization header, and to none in others.",
        ),
    ] = None
    rejected_when: Annotated[
        str | None,
        _rare(
            "Token is rejected when",
            "A JMESPath condition that recognizes a reply which rejects the token without a 401.",
        ),
    ] = None

    @property
    def scope(self) -> Pairs:
        return {"scope": (self.scope_separator or " ").join(self.scopes)} if self.scopes else {}

    def renamed(self, standard: Pairs) -> Pairs:
        return {new: value for name, value in standard.items() if (new := self.rename.get(name, name))}

    def faults(self) -> Iterator[str]:
        if not all(
            is_free_header(name) and not CONTROL.search(text) for name, text in self.token_headers.items()
        ):
            yield "its token_headers must each be a header's name and one line of text"
        try:
            if self.rejected_when:
                check_expression(self.rejected_when)
        except DefinitionError as error:
            yield f"its rejected_when is not valid: {str(error).rstrip('.')}"


def _carrying(token: Token | None, how: "OAuthClient | OAuthGrant", hidden: Iterable[str] = ()) -> Credential:
    header = how.header or "Authorization"
    prefix = usual_prefix(header, how.prefix)
    credential = token_credential(token, header, prefix + " " * prefix.isalpha(), hidden)
    return replace(credential, rejected_when=how.rejected_when) if how.rejected_when else credential


class ClientCredentials(OAuthClient, frozen=True, kw_only=True, tag="client-credentials"):
    label = "Client credentials"
    needs_token = True

    token_url: Annotated[str, FormField("Token URL", control="url")]

    def credential(self, token: Token | None) -> Credential:
        return _carrying(token, self, [self.client_secret])

    async def obtain(self, http: HttpClient, allow_private: bool) -> Token:
        grant = {**self.scope, "grant_type": "client_credentials"}
        reply = await request_token(http, self, (self.token_url, allow_private), grant, self.parameters)
        return reply.token(UNSTATED_LIFETIME)


class OAuthApp(OAuthClient, frozen=True, kw_only=True, tag="oauth-app"):
    """A field that it leaves out comes from the toolkit's `oauth_options`, or from an MCP server's metadata."""

    label = "OAuth app"
    takes_variables = True

    authorize_url: Annotated[
        str | None,
        FormField(
            "Authorization URL", "The provider's authorization URL, where the user gives consent.", "url"
        ),
    ] = None
    token_url: Annotated[
        str | None, FormField("Token URL", "The URL at which a code is exchanged for a token.", "url")
    ] = None
    refresh_url: Annotated[
        str | None,
        _rare("Refresh URL", "The URL at which a token is refreshed, if it is not the token URL.", "url"),
    ] = None
    device_url: Annotated[
        str | None, _rare("Device URL", "The provider's device authorization URL.", "url")
    ] = None
    redirect_uri: Annotated[
        str | None,
        _rare(
            "Redirect URI",
            "The redirect URI that is registered with the provider, if it is not Toolcrib's default.",
            "url",
        ),
    ] = None
    pkce: Annotated[
        bool | None,
        _rare(
            "PKCE",
            "Whether to use PKCE. Set it to false for a provider that rejects PKCE.",
            "choice",
            "true",
            "false",
        ),
    ] = None
    token_parameters: Annotated[
        Pairs,
        _rare_pairs(
            "Token parameters",
            "Extra parameters for the request that exchanges a code for a token.",
            "--token-param",
        ),
    ] = {}
    refresh_parameters: Annotated[
        Pairs,
        _rare_pairs(
            "Refresh parameters",
            "Extra parameters for the request that refreshes a token.",
            "--refresh-param",
        ),
    ] = {}
    revoke_url: Annotated[
        str | None, _rare("Revocation URL", "The URL at which the provider revokes a token.", "url")
    ] = None
    revoke_method: Annotated[
        Literal["POST", "DELETE", "GET"] | None,
        _rare(
            "Revocation method",
            "The HTTP method of the revocation request. Defaults to POST.",
            "choice",
            "POST",
            "DELETE",
            "GET",
        ),
    ] = None
    revoke_with: Annotated[
        Literal["standard", "json", "header"] | None,
        _rare(
            "Revocation format",
            "How to send the token for revocation. “standard” follows RFC 7009, “json” sends the access "
            "token as JSON, and “header” sends it in its usual header.",
            "choice",
            *("standard", "json", "header"),
        ),
    ] = None

    def credential(self, token: Token | None) -> Credential:
        raise UsageError("It is an OAuth app, so name it under `oauth:`.")


class OAuthGrant(CredentialKind, frozen=True, omit_defaults=True, tag="oauth"):
    """A user's consent to an application. Nobody types one, and its tokens are stored apart, as they change."""

    needs_token = True

    app: str | None = None  # None where the client was registered for this account alone
    app_owner: str | None = None
    discovered: Json = {}  # fields of the application, from an MCP server's metadata
    # These three are never stored. They are today's, from the application.
    header: str | None = None
    prefix: str | None = None
    rejected_when: str | None = None

    @property
    def server(self) -> str | None:
        """The origin of the MCP server that its tokens are for, if they are for one."""
        resource = self.discovered.get("parameters", {}).get("resource")
        return origin_of(resource) if resource else None

    def credential(self, token: Token | None) -> Credential:
        return _carrying(token, self)
