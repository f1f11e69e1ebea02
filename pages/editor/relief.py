"""The routes for a sheet's heights and terrain. They work on a snapshot, so that edits need not wait."""

import cv2
import numpy as np
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from core.export.dem import dem_bytes, terrain_of
from core.frame import Frame
from core.relief.heights import Heights
from core.relief.terrain import Terrain, hillshade
from pages.editor.downloads import attachment
from pages.editor.open_sheet import opened

HILLSHADE_CELLS = 500_000
# Whatever the unit, the usual slope is shaded as one of this gradient.
SHADED_GRADIENT = 0.45


def heights(request: Request, body: bytes) -> Response:
    found = _current_heights(request.path_params["sheet"])
    return JSONResponse(
        {
            "values": {key: height.value for key, height in found.of_stretches().items()},
            "notices": [notice.point.round(2).tolist() for notice in found.notices],
            "intervals": sorted(set(filter(None, found.intervals))),
        }
    )


def hillshade_picture(request: Request, body: bytes) -> Response:
    terrain, *_ = _terrain(request.path_params["sheet"], HILLSHADE_CELLS)
    shade = hillshade(terrain, float(np.nanmean(np.hypot(*np.gradient(terrain.heights)))) / SHADED_GRADIENT)
    picture = np.dstack([np.nan_to_num(shade)] * 3 + [np.isfinite(shade)]) * 255
    return Response(cv2.imencode(".png", picture.astype(np.uint8))[1].tobytes(), media_type="image/png")


def dem(request: Request, body: bytes) -> Response:
    terrain, frame, found = _terrain(request.path_params["sheet"])
    return attachment(request, ".dem.tif", dem_bytes(terrain, frame, found.of_lines.values()))


def _current_heights(sheet_id: str) -> Heights:
    with opened(sheet_id) as sheet:
        revision, find = sheet.desk.sheet.revision, sheet.desk.height_finder()
    found = find()
    with opened(sheet_id) as latest:
        if latest is sheet and sheet.desk.sheet.revision == revision:
            sheet.queue.learn(found)
            sheet.heights_by_revision = {revision: found}
    return found


def _terrain(sheet_id: str, cells: int | None = None) -> tuple[Terrain, Frame, Heights]:
    with opened(sheet_id) as sheet:
        desk = sheet.desk
        lines, marks, find = desk.graph.lines(), desk.graph.marks.copy(), desk.height_finder()
        known = sheet.heights_by_revision.get(desk.sheet.revision)
    found, edge = known or find(), desk.frame.edge
    cell_px = cells and (edge.envelope.area / cells) ** 0.5
    return terrain_of(lines, found.of_lines, marks, edge, cell_px), desk.frame, found
