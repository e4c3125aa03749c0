"""Checking the installation."""

import msgspec
from fastapi import APIRouter

from toolcrib.core.tool import Json
from toolcrib.server.api_request import ADMINS_ONLY, Api
from toolcrib.server.rest.route import Route

router = APIRouter(tags=["doctor"], dependencies=ADMINS_ONLY, route_class=Route)


@router.get("/doctor")
async def check_installation(api: Api) -> Json:
    """Run the checks of `toolcrib doctor` on this server. Each item has `status`, `subject` and `message`."""
    return {"items": msgspec.to_builtins(await api.app.doctor.check(api.principal, api.public_url))}
