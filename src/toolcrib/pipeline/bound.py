"""bind: sets arguments from who the caller is. Where that is not known, the call is refused."""

from typing import Any

from toolcrib.capacity.threads import heavy
from toolcrib.core.errors import CallError
from toolcrib.core.tool import Json
from toolcrib.core.validation import Validator
from toolcrib.openapi.integers import with_integers
from toolcrib.people.principals import Principals
from toolcrib.sources.execution import Execution
from toolcrib.workspace.fixed_arguments import argument_schema


async def _fact(execution: Execution, principals: Principals, fact: str) -> str:
    """Raises LookupError with what is lacking."""
    if not (user_id := execution.call.principal.user_id):
        raise LookupError("this call has no user. Make it for a user, or with a key that is bound to one")
    if fact == "user_id":
        return user_id
    if fact == "user.email":
        if not ((person := await principals.member(user_id)) and (email := person.verified_email)):
            raise LookupError(f"no email address is known for {user_id}. An admin can set a member's address")
        return email
    if (name := fact.removeprefix("account.")) not in execution.toolkit.variables:
        raise LookupError(f"the toolkit {execution.toolkit.slug} has no variable {name}")
    await execution.authenticate()
    if not (value := execution.account_variables.get(name)):
        raise LookupError(f"this call does not use a connected account of {user_id}")
    return value


def _validators(execution: Execution) -> dict[str, tuple[Json, Validator]]:
    """The tool as its caller sees it no longer has these arguments."""
    shown = execution.tool
    whole = next(
        tool for tool in execution.toolkit.tools if (tool.slug, tool.only_for) == (shown.slug, shown.only_for)
    )
    schemas = {name: argument_schema(whole, name) for name in shown.bound}
    return {name: (schema, Validator(schema)) for name, schema in schemas.items()}


async def bound_values(execution: Execution, principals: Principals) -> Json:
    tool, values = execution.tool, dict[str, Any]()
    for name, fact in tool.bound.items():
        start = f"{tool.slug} sets {name} to the caller's {fact}, but"
        try:
            text = await _fact(execution, principals, fact)
        except LookupError as lack:
            raise CallError(f"{start} {lack}.", "forbidden") from None
        schema, validator = execution.memo("bound", lambda: _validators(execution))[name]
        try:
            checked = validator.accept({name: text}) or await heavy(validator.check, {name: text})
        except CallError as error:
            raise CallError(
                f"{start} that value is not valid for the argument. {error}", "forbidden"
            ) from None
        value = with_integers(checked, schema)[name]
        # Repaired into a number, the users 7 and 007 would be one.
        if value not in (text, [text]) and (isinstance(value, float) or str(value) != text):
            raise CallError(
                f"{start} that value would be sent as {value!r}, which may identify someone else.",
                "forbidden",
            )
        values[name] = value
    return values
