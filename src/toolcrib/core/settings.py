"""The keys of toolcrib.yaml, each declared once with its default and its help text."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeVar

T = TypeVar("T")


def _setting(default: T, description: str, **bounds: float) -> T:
    return field(default=default, metadata={"description": description, **bounds})


@dataclass(frozen=True)
class Hooks:
    __pydantic_config__: ClassVar[dict[str, Any]] = {"extra": "forbid"}

    before_call: str | None = _setting(None, "`_file.py:function`, called as before(tool, args, ctx).")
    after_call: str | None = _setting(None, "`_file.py:function`, called as after(tool, result, ctx).")


@dataclass(frozen=True)
class Settings:
    __pydantic_config__: ClassVar[dict[str, Any]] = {"extra": "forbid"}

    shared: str = _setting("_shared", "The folder of layer 1, relative to the workspace.")
    timeout: float = _setting(30.0, "Seconds that a call may take, unless its tool says otherwise.", gt=0)
    retries: int = _setting(2, "Further attempts at a request that cannot act twice.", ge=0, le=10)
    max_in_flight: int = _setting(
        256, "The most calls to one toolkit that a server's worker runs at once, besides a reserve.", gt=0
    )
    max_reply_bytes: int = _setting(32 * 1024 * 1024, "The largest reply, after decompression.", gt=0)
    max_output_bytes: int = _setting(65536, "The most that a model reads of one result.", ge=1024)
    allowed_domains: tuple[str, ...] = _setting((), "What `ctx.http` may reach in a call with no agent.")
    allowed_paths: tuple[str, ...] = _setting((), "What `ctx.files` may touch in a call with no agent.")
    log_retention_days: float = _setting(30.0, "Days that the log keeps a call, once this is synced.", gt=0)
    log_payload_bytes: int = _setting(
        16384,
        "The most that the log keeps of a call's arguments, reply and result, each. 0 keeps none.",
        ge=0,
    )
    kept_result_minutes: float = _setting(
        60.0, "How long `read_result` can read a result that was cut.", gt=0
    )
    approval_minutes: float = _setting(60.0, "How long a call may wait to be approved and repeated.", gt=0)
    approval_webhook: str | None = _setting(
        None, "A URL that is told of each waiting call and each decision. It may be `${NAME}`."
    )
    event_retention_days: float = _setting(7.0, "Days that an event is kept, once this is synced.", gt=0)
    webhooks_per_minute: int = _setting(
        12_000, "The most requests that a server's worker takes for one enabled trigger. More get 429.", gt=0
    )
    search_model: str | None = _setting(
        None, "An embedding model for search: a Hugging Face name, or a folder."
    )
    sign_in_issuer: str | None = _setting(None, "An OpenID Connect provider's URL, in place of passwords.")
    sign_in_secret: str = _setting("sign-in", "The `basic` secret with that provider's client id and secret.")
    sign_in_members: tuple[str, ...] = _setting((), "Who may join through it uninvited. Wildcards work.")
    sign_in_approvers: tuple[str, ...] = _setting((), "Who joins through it as an approver.")
    sign_in_admins: tuple[str, ...] = _setting((), "Who joins through it as an admin.")
    sign_in_recheck_minutes: float = _setting(
        480.0, "How often that provider is asked whether it still knows each member who is signed in.", gt=0
    )
    secret_cache_seconds: float = _setting(
        30.0, "How long a value from Vault or AWS is used before it is read again.", ge=0, le=3600
    )
    outbound_proxy: str | None = _setting(
        None, "The URL of an HTTP proxy for outbound requests. It may hold `${NAME}`."
    )
    outbound_proxy_bypass: tuple[str, ...] = _setting(
        (),
        "What is reached without the proxy: hosts, `*.example.com`, networks such as `10.0.0.0/8`, or `${NAME}`.",
    )
    ca_bundle: str | None = _setting(
        None, "A PEM file of further certificate authorities to trust, relative to the workspace."
    )
    hooks: Hooks | None = field(
        default=None, metadata={"description": "Your own Python checks, before and after every call."}
    )
    environments: dict[str, Any] = field(
        default_factory=dict,
        metadata={"description": "For each environment, the keys in which its toolkits differ."},
    )
    # The hash of each file that the hooks need. The compiler sets it, so that no catalog has hooks without their code.
    hook_files: dict[str, str] = field(default_factory=dict, metadata={"is_compiled": True})
