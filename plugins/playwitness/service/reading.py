"""Reading a request's parts. Whatever is not expected is refused."""

import json
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus

from starlette.datastructures import UploadFile
from starlette.requests import Request

from playwitness.evidence.folder import MAX_NAME_CHARS
from playwitness.intake.errors import UsageError
from playwitness.intake.typed import validated
from playwitness.service.jobs import job_id_for
from playwitness.service.refusal import Refusal
from playwitness.service.uploads import Upload
from playwitness_contracts.base import Record

MAX_KEY_CHARS = 255
MAX_FIELDS = 20
"""More than any request has, so that a mistaken field is named."""
MAX_JSON_BYTES = 2**20
"""The longest brief fits, with every character escaped."""
WHERE = "The request"


def job_id_of(request: Request) -> str:
    key = request.headers.get("idempotency-key", "")
    if not 0 < len(key) <= MAX_KEY_CHARS:
        advice = f"Name this request in the header Idempotency-Key, in 1 to {MAX_KEY_CHARS} bytes."
        raise Refusal(HTTPStatus.BAD_REQUEST, advice)
    return job_id_for(key)


def project_name(name: str) -> str:
    if not re.fullmatch(rf"\w[\w-]{{0,{MAX_NAME_CHARS - 1}}}", name):
        raise UsageError(f"A project's name is up to {MAX_NAME_CHARS} letters, digits, - and _.")
    return name


def game_id(name: str) -> str:
    """A game's runs get a folder of its name, beside the cost ledger and the results of a batch."""
    if ".jsonl" in name.casefold():
        raise UsageError(f"{name!r} cannot be a game's id. Send a game_id without .jsonl in it.")
    return name


def refuse_query(request: Request) -> None:
    """Otherwise a profile in the URL would be passed over in silence."""
    allowed = {"wait"} if request.method == "GET" else set()
    if not allowed.issuperset(request.query_params):
        raise UsageError("Fields go in the body, and the token in a header. The URL takes neither.")


@asynccontextmanager
async def form_of[Parsed: Record](
    request: Request, shape: type[Parsed]
) -> AsyncIterator[tuple[Parsed, Upload]]:
    async with request.form(max_files=1, max_fields=MAX_FIELDS) as form:
        fields = dict(form)
        if len(fields) < len(form.multi_items()):
            raise UsageError(f"{WHERE} gives a field twice. Keep one.")
        if not isinstance(file := fields.pop("game", None), UploadFile):
            raise UsageError("Send a multipart form with a zip or an HTML page as the file game.")
        yield validated(shape, fields, WHERE), Upload(file.filename or "", file.file)


async def json_of[Parsed: Record](request: Request, shape: type[Parsed]) -> Parsed:
    body = await request.body()
    if len(body) > MAX_JSON_BYTES:
        raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "The JSON is too long. Cut the brief.")
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{WHERE} is not JSON: {error}.") from error
    if not isinstance(fields, dict):
        raise UsageError('Send a JSON object, such as {"brief": "..."}.')
    return validated(shape, fields, WHERE)
