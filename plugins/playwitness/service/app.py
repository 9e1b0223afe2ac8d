"""The routes."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from functools import partial
from http import HTTPStatus
from pathlib import PurePosixPath
from typing import Annotated, Literal

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Depends, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import StreamingResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from playwitness.intake.errors import UsageError
from playwitness.service.archives import pack
from playwitness.service.desk import Desk
from playwitness.service.guard import json_response, refused
from playwitness.service.reading import form_of, job_id_of, json_of, project_name, refuse_query
from playwitness.service.refusal import Refusal
from playwitness_contracts.service import CheckRequest, Job, PublishRequest, WriteRequest
from playwitness_contracts.verdict import TesterError

MAX_WAIT_SECONDS = 600
LOOK_SECONDS = 0.05
"""How often a waiting request looks at its job, which is in memory."""
KEEP_ALIVE_SECONDS = 15
"""A stream repeats itself this often, so that no client takes it for dead."""
UNPACKING_AT_ONCE = 2
"""Each holds a whole upload in memory."""
DATA_TYPES = {".json": "application/json", ".png": "image/png", ".zip": "application/zip"}
"""No browser runs these. Everything else is sent as plain bytes."""

routes = APIRouter(dependencies=[Depends(refuse_query)])


def build_app(desk: Desk) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.desk, app.state.unpacking = desk, CapacityLimiter(UNPACKING_AT_ONCE)
    app.include_router(routes)
    expected = (Refusal, UsageError, TesterError, HTTPException, RequestValidationError)
    for kind in (*expected, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _answer_error)
    return app


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


TheDesk = Annotated[Desk, Depends(_desk)]


@routes.post("/checks")
async def submit_check(request: Request, desk: TheDesk) -> Response:
    await to_thread.run_sync(desk.jobs.need_room, job_id := job_id_of(request))
    async with form_of(request, CheckRequest) as (asked, upload):
        submit = partial(desk.submit_check, job_id, asked, upload)
        return _submitted(await to_thread.run_sync(submit, limiter=request.app.state.unpacking))


@routes.post("/projects/{name}/{kind}")
async def submit_order(
    name: str, kind: Literal["create", "modify"], request: Request, desk: TheDesk
) -> Response:
    job_id, project = job_id_of(request), project_name(name)
    asked = await json_of(request, WriteRequest)
    return _submitted(await to_thread.run_sync(desk.submit_order, job_id, kind, project, asked))


@routes.get("/projects/{name}/game.zip")
def project_game(name: str, desk: TheDesk) -> Response:
    return _download("game.zip", pack(desk.project_files(project_name(name))))


@routes.get("/jobs/{job_id}")
async def job(
    job_id: str, desk: TheDesk, wait: Annotated[float, Query(ge=0, le=MAX_WAIT_SECONDS)] = 0
) -> Response:
    deadline = time.monotonic() + wait
    async for now in _watch(desk, job_id):
        latest = now
        if time.monotonic() >= deadline:
            break
    return json_response(latest.model_dump(mode="json"))


@routes.get("/jobs/{job_id}/events")
async def events(job_id: str, desk: TheDesk) -> Response:
    desk.job(job_id)
    return StreamingResponse(_events(desk, job_id), media_type="text/event-stream")


@routes.get("/jobs/{job_id}/evidence.zip")
def evidence(job_id: str, desk: TheDesk) -> Response:
    return _download("evidence.zip", pack(desk.evidence(job_id)))


@routes.get("/jobs/{job_id}/evidence/{name:path}")
def evidence_file(job_id: str, name: str, desk: TheDesk) -> Response:
    if name not in (files := desk.evidence(job_id)):
        raise Refusal(HTTPStatus.NOT_FOUND, "The run has no such file. Its seal.json lists them.")
    return _download(name, files[name])


@routes.post("/jobs/{job_id}/publishable")
async def publishable(job_id: str, request: Request, desk: TheDesk) -> Response:
    result = desk.result(job_id)
    async with form_of(request, PublishRequest) as (asked, upload):
        ask = partial(desk.publish_refusal, result, asked, upload)
        refusal = await to_thread.run_sync(ask, limiter=request.app.state.unpacking)
    return json_response({"publishable": refusal is None, "refusal": refusal})


async def _watch(desk: Desk, job_id: str) -> AsyncIterator[Job]:
    """The job again and again, until it ends or the service does."""
    while True:
        yield (now := desk.job(job_id))
        if now.has_ended or desk.jobs.stopping:
            return
        await asyncio.sleep(LOOK_SECONDS)


async def _events(desk: Desk, job_id: str) -> AsyncIterator[str]:
    sent, due = None, 0.0
    async for now in _watch(desk, job_id):
        if now != sent or time.monotonic() > due:
            sent, due = now, time.monotonic() + KEEP_ALIVE_SECONDS
            yield f"event: {now.state}\ndata: {json.dumps(now.model_dump(mode='json'))}\n\n"


def _submitted(job: Job) -> Response:
    status = HTTPStatus.OK if job.has_ended else HTTPStatus.ACCEPTED
    return json_response(job.model_dump(mode="json"), status, {"Location": f"/jobs/{job.id}"})


def _download(name: str, data: bytes) -> Response:
    kind = DATA_TYPES.get(PurePosixPath(name).suffix, "application/octet-stream")
    return Response(data, media_type=kind, headers={"Content-Disposition": "attachment"})


async def _answer_error(_: Request, error: Exception) -> Response:
    match error:
        case Refusal():
            return refused(error)
        case HTTPException():
            return json_response({"error": error.detail}, error.status_code, error.headers)
        case UsageError():
            status, message = HTTPStatus.UNPROCESSABLE_ENTITY, str(error)
        case RequestValidationError():
            first = error.errors()[0]
            status, message = (
                HTTPStatus.UNPROCESSABLE_ENTITY,
                f"{first['loc'][-1]}: {first['msg']}.",
            )
        case _:
            status, message = HTTPStatus.INTERNAL_SERVER_ERROR, f"{type(error).__name__}: {error}"
    return json_response({"error": message}, status)
