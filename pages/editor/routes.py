"""The editor's routes, and the download of a sheet."""

import logging
import mimetypes
from collections.abc import Awaitable, Callable
from pathlib import Path

import cv2
import numpy as np
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope
from xstatic.pkg import leaflet

from core.problems import Problem
from core.review.pictures import picture_of
from core.scans.display import TILE_PX, as_jpeg, read_view
from core.store import log
from core.store.sheets import Sheet, sheet_by_id
from pages.common import route, workspace
from pages.editor import relief
from pages.editor.downloads import geopackage
from pages.editor.messages import Exchange
from pages.editor.open_sheet import opened
from pages.editor.queries import QUERIES

UNCHANGING = {"Cache-Control": "private, max-age=86400, immutable"}
PROBABILITY_BGR = (255, 0, 140)
FURTHEST_ZOOM = -8


def _sheet(request: Request) -> Sheet:
    return sheet_by_id(workspace(), request.path_params["sheet"])


def _tile_place(request: Request) -> tuple[int, int, int]:
    """Left, top, and scan pixels per tile pixel."""
    zoom, column, row = (int(request.path_params[name]) for name in "zxy")
    if not FURTHEST_ZOOM <= zoom <= 0:
        raise ValueError("no such zoom")
    return column * TILE_PX << -zoom, row * TILE_PX << -zoom, 1 << -zoom


def scan_tile(request: Request, body: bytes) -> Response:
    left, top, shrink = _tile_place(request)
    view = read_view(_sheet(request).display_path, left, top, (TILE_PX, TILE_PX), shrink)
    return Response(as_jpeg(view), media_type="image/jpeg", headers=UNCHANGING)


def probability_tile(request: Request, body: bytes) -> Response:
    left, top, shrink = _tile_place(request)
    with opened(request.path_params["sheet"]) as sheet:
        evidence = sheet.desk.site.evidence
    step = shrink * evidence.scale
    placement = np.array(
        [[step, 0, left * evidence.scale + step / 2 - 0.5], [0, step, top * evidence.scale + step / 2 - 0.5]]
    )
    tile = np.full((TILE_PX, TILE_PX, 4), (*PROBABILITY_BGR, 0), np.uint8)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    tile[..., 3] = cv2.warpAffine(evidence.prediction.probability, placement, (TILE_PX, TILE_PX), flags=flags)
    return Response(cv2.imencode(".png", tile)[1].tobytes(), media_type="image/png", headers=UNCHANGING)


def thumbnail(request: Request, body: bytes) -> Response:
    return FileResponse(_sheet(request).thumbnail_path, headers=UNCHANGING)


def exchange(request: Request, body: bytes) -> Response:
    message = Exchange.model_validate_json(body)
    with opened(request.path_params["sheet"]) as sheet:
        refusals = sheet.act(message, request.state.author)
    # Opened anew, since an action may have changed the sheet as a whole.
    with opened(request.path_params["sheet"]) as sheet:
        return JSONResponse(sheet.reply(message, request.state.author) | {"refusals": refusals})


def query(request: Request, body: bytes) -> Response:
    with opened(request.path_params["sheet"]) as sheet:
        return JSONResponse(QUERIES[request.path_params["name"]](sheet, request.query_params))


def edit_picture(request: Request, body: bytes) -> Response:
    with opened(request.path_params["sheet"]) as sheet:
        edit = log.entries(sheet.desk.sheet, "id = ?", request.path_params["entry"])[0].edit
        return Response(as_jpeg(picture_of(sheet.desk, edit)), media_type="image/jpeg")


def proposal_picture(request: Request, body: bytes) -> Response:
    with opened(request.path_params["sheet"]) as sheet:
        edit = sheet.offers.proposals[request.path_params["proposal"]].edit
        return Response(as_jpeg(picture_of(sheet.desk, edit)), media_type="image/jpeg")


def _endpoint(handler: Callable[[Request, bytes], Response]) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        try:
            return await run_in_threadpool(handler, request, await request.body())
        except Problem as problem:
            return JSONResponse({"problem": str(problem)}, 409)
        except OSError as error:
            return JSONResponse(
                {"problem": f"That could not be done: {error.strerror or 'a file is unreadable'}."}, 409
            )
        except ValueError, LookupError:
            logging.getLogger(__name__).warning("Could not answer %s", handler.__name__, exc_info=True)
            return JSONResponse({"problem": "That could not be done, and nothing has changed."}, 400)

    return endpoint


class Revalidated(StaticFiles):
    """After an upgrade, a browser must not mix old modules with new ones."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


# Windows may have .js registered as plain text, which browsers refuse as a module.
mimetypes.add_type("text/javascript", ".js")

ROUTES = [
    Mount(route("static"), Revalidated(directory=Path(__file__).with_name("static"))),
    Mount(route("leaflet"), StaticFiles(directory=leaflet.BASE_DIR)),
    Mount(
        route("sheets/{sheet}"),
        routes=[
            Route("/scan/{z}/{x}/{y}", _endpoint(scan_tile)),
            Route("/probability/{z}/{x}/{y}", _endpoint(probability_tile)),
            Route("/thumbnail", _endpoint(thumbnail)),
            Route("/exchange", _endpoint(exchange), methods=["POST"]),
            Route("/query/{name}", _endpoint(query)),
            Route("/edits/{entry:int}.jpg", _endpoint(edit_picture)),
            Route("/proposals/{proposal}.jpg", _endpoint(proposal_picture)),
            Route("/export", _endpoint(geopackage)),
            Route("/heights", _endpoint(relief.heights)),
            Route("/hillshade", _endpoint(relief.hillshade_picture)),
            Route("/dem", _endpoint(relief.dem)),
        ],
    ),
]
