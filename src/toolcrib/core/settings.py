"""The keys of toolcrib.yaml, each declared once with its default and its help text."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeVar

T = TypeVar("T")


def _setting(default: T, description: str, **bounds: float) -> T:
    return field(default=default, metadata={"description": description, **bounds})


@dataclass(frozen=True)
class Hooks:
    __pydantic_config__: ClassVar[dict[str, Any]] = {"extra": "forbid"}

    before_call: str | None = _setting(
        None,
        "A function to run before every call, as `_file.py:function`. It is called as before(tool, args, ctx).",
    )
    after_call: str | None = _setting(
        None,
        "A function to run after every call, as `_file.py:function`. It is called as after(tool, result, ctx).",
    )


@dataclass(frozen=True)
class Settings:
    __pydantic_config__: ClassVar[dict[str, Any]] = {"extra": "forbid"}

    shared: str = _setting(
        "_shared", "The folder of the organization's shared tools (layer 1), relative to the workspace."
    )
    timeout: float = _setting(
        30.0, "How many seconds a call may take, unless its tool sets its own `timeout`.", gt=0
    )
    retries: int = _setting(
        2, "How many times to retry a failed request that is safe to repeat.", ge=0, le=10
    )
    max_in_flight: int = _setting(
        256,
        "The most calls to one toolkit that a server worker runs at once. "
        "A small reserve on top of this is kept for other callers.",
        gt=0,
    )
    max_reply_bytes: int = _setting(
        32 * 1024 * 1024, "The largest reply to accept from an API, in bytes after decompression.", gt=0
    )
    max_output_bytes: int = _setting(
        65536, "The most bytes of one result that a model gets. A larger result is truncated.", ge=1024
    )
    allowed_domains: tuple[str, ...] = _setting(
        (), "The domains that `ctx.http` may reach in a call that has no agent."
    )
    allowed_paths: tuple[str, ...] = _setting(
        (), "The paths that `ctx.files` may access in a call that has no agent."
    )
    log_retention_days: float = _setting(
        30.0,
        "How many days the log keeps a call. Nothing is deleted until the settings have been synced.",
        gt=0,
    )
    log_payload_bytes: int = _setting(
        16384,
        "The most bytes that the log keeps of each of a call's arguments, reply and result. 0 keeps none.",
        ge=0,
    )
    kept_result_minutes: float = _setting(
        60.0, "How many minutes a truncated result stays available to `read_result`.", gt=0
    )
    approval_minutes: float = _setting(
        60.0,
        "How many minutes an approval lasts. The call must be approved and repeated within this time.",
        gt=0,
    )
    approval_webhook: str | None = _setting(
        None,
        "A URL that is notified of each call that waits for approval, and of each decision. It may be `${NAME}`.",
    )
    event_retention_days: float = _setting(
        7.0, "How many days an event is kept. Nothing is deleted until the settings have been synced.", gt=0
    )
    webhooks_per_minute: int = _setting(
        12_000,
        "The most webhook requests per minute that a server worker accepts for one enabled trigger. "
        "Further requests get 429.",
        gt=0,
    )
    search_model: str | None = _setting(
        None, "An embedding model for search: a Hugging Face model name, or a folder."
    )
    sign_in_issuer: str | None = _setting(
        None, "The URL of an OpenID Connect provider. Members then sign in there instead of with a password."
    )
    sign_in_secret: str = _setting(
        "sign-in",
        "The name of the `basic` secret that holds the client ID and secret for the sign-in provider.",
    )
    sign_in_members: tuple[str, ...] = _setting(
        (), "The user names that may join through the sign-in provider without an invitation. Wildcards work."
    )
    sign_in_approvers: tuple[str, ...] = _setting(
        (), "The user names that become approvers when they join through the sign-in provider."
    )
    sign_in_admins: tuple[str, ...] = _setting(
        (), "The user names that become admins when they join through the sign-in provider."
    )
    sign_in_recheck_minutes: float = _setting(
        480.0,
        "How often, in minutes, to check with the sign-in provider that each signed-in member still has access.",
        gt=0,
    )
    secret_cache_seconds: float = _setting(
        30.0, "How many seconds a value from Vault or AWS is cached.", ge=0, le=3600
    )
    outbound_proxy: str | None = _setting(
        None, "The URL of an HTTP proxy for outbound requests. It may contain `${NAME}`."
    )
    outbound_proxy_bypass: tuple[str, ...] = _setting(
        (),
        "The destinations that bypass the proxy: hosts, `*.example.com`, networks such as `10.0.0.0/8`, or "
        "`${NAME}`.",
    )
    ca_bundle: str | None = _setting(
        None, "A PEM file of additional certificate authorities to trust, relative to the workspace."
    )
    hooks: Hooks | None = field(
        default=None,
        metadata={"description": "Your own Python functions, which run before and after every call."},
    )
    environments: dict[str, Any] = field(
        default_factory=dict,
        metadata={
            "description": "Named environments, such as staging. Each one overrides some keys of the toolkits."
        },
    )
    # The hash of each file that the hooks need. The compiler sets it, so that no catalog has hooks without their code.
    hook_files: dict[str, str] = field(default_factory=dict, metadata={"is_compiled": True})
