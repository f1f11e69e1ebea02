"""Files for the browser to save."""

from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import Response

from core.export.sheets import export_sheet
from core.store.sheets import sheet_by_id
from pages.common import workspace


def geopackage(request: Request, body: bytes) -> Response:
    with TemporaryDirectory() as folder:
        export_sheet(sheet_by_id(workspace(), request.path_params["sheet"]), path := Path(folder, "sheet.gpkg"))
        return attachment(request, ".gpkg", path.read_bytes())


def attachment(request: Request, ending: str, content: bytes) -> Response:
    name = quote(sheet_by_id(workspace(), request.path_params["sheet"]).name + ending, safe="")
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{name}", "Cache-Control": "no-store"}
    return Response(content, headers=headers, media_type="application/octet-stream")
