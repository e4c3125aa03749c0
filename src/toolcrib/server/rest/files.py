"""Requesting a URL to upload a file to."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field, StringConstraints

from toolcrib.server.api_request import Api
from toolcrib.server.rest.route import Route
from toolcrib.server.rest.shapes import Strict
from toolcrib.server.transfers import offer_upload

router = APIRouter(tags=["files"], route_class=Route)


class UploadRequest(Strict):
    toolkit_slug: str | None = None
    tool_slug: str | None = None
    filename: str | None = None
    mimetype: str | None = None
    md5: Annotated[str, StringConstraints(pattern="^[0-9a-fA-F]{32}$")] | None = None


class UploadOffer(BaseModel):
    id: str
    key: str = Field(description="Pass `{name, mimetype, s3key: key}` as the file argument.")
    new_presigned_url: str = Field(description="PUT the file's bytes to this URL. It needs no API key.")
    type: str = "new"


@router.post("/files/upload/request")
def request_upload(api: Api, asked: UploadRequest) -> UploadOffer:
    """Get a short-lived URL for uploading one file of up to 100 MB."""
    name, url = offer_upload(api, asked.md5)
    return UploadOffer(id=name, key=name, new_presigned_url=url)
