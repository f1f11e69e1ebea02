"""Opening a vector file as what its name says and nothing else.

GDAL tells formats by their content, and some, such as VRT, point at other files and at URLs.
"""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import BadZipFile, ZipFile

from core.problems import BadFile

LAYER_SUFFIXES = (".gpkg", ".shp", ".zip", ".geojson", ".json", ".dxf")
SHAPEFILE_SUFFIXES = (".shp", ".shx", ".dbf", ".prj", ".cpg")
MOST_BYTES = 2_000_000_000
_BEGINNINGS = {".gpkg": rb"SQLite format 3\0", ".shp": rb"\0\0\x27\x0a", ".dxf": rb"(\xef\xbb\xbf)?\s*(0|999)\s"}


@contextmanager
def gdal_source(path: Path) -> Iterator[str]:
    suffix = path.suffix.lower()
    if not path.is_file():
        raise BadFile(path, "does not exist")
    if suffix not in LAYER_SUFFIXES:
        raise BadFile(path, f"is not a vector file ({', '.join(LAYER_SUFFIXES)})")
    _check_size(path, path.stat().st_size)
    with TemporaryDirectory() as folder:
        if suffix in (".geojson", ".json"):
            yield _plain_geojson(path, Path(folder, "layer.geojson"))
        else:
            yield _checked(path, _unzipped(path, Path(folder)) if suffix == ".zip" else path)


def _checked(shown: Path, path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(4096)
    if not re.match(_BEGINNINGS[path.suffix.lower()], head) or b"<ogrvrt" in head.lower():
        raise BadFile(shown, f"is not a real {path.suffix.lower()} file" if head else "is empty")
    if path.suffix.lower() == ".shp" and not any(path.with_suffix(ending).exists() for ending in (".shx", ".SHX")):
        raise BadFile(shown, "needs its .shx and .dbf files beside it")
    return str(path.resolve())


def _plain_geojson(path: Path, copy: Path) -> str:
    def without_links(members: dict[str, Any]) -> dict[str, Any]:
        types = [str(value).lower() for name, value in members.items() if name.lower() == "type"]
        if "properties" in map(str.lower, members) and any(kind.startswith(("link", "url")) for kind in types):
            raise BadFile(path, "gives its coordinate system as a link, and links are not followed")
        return members

    try:
        copy.write_text(json.dumps(json.loads(path.read_bytes(), object_hook=without_links)))
    except (ValueError, RecursionError) as error:
        raise BadFile(path, "is not valid GeoJSON") from error
    return f"GeoJSON:{copy}"


def _unzipped(path: Path, folder: Path) -> Path:
    try:
        with ZipFile(path) as archive:
            members = {PurePosixPath(member.filename): member for member in archive.infolist()}
            layers = [name for name in members if name.suffix.lower() == ".shp" and not name.name.startswith(".")]
            if len(layers) != 1:
                raise BadFile(path, f"must hold one Shapefile, and holds {len(layers)}")
            for name, member in members.items():
                if name.suffix.lower() in SHAPEFILE_SUFFIXES and name.with_suffix("") == layers[0].with_suffix(""):
                    _check_size(path, member.file_size)
                    with archive.open(member) as packed, (folder / f"layer{name.suffix.lower()}").open("wb") as file:
                        shutil.copyfileobj(packed, file)
    except (BadZipFile, RuntimeError) as error:
        raise BadFile(path, "cannot be unzipped") from error
    return folder / "layer.shp"


def _check_size(path: Path, size_bytes: int) -> None:
    if size_bytes > MOST_BYTES:
        raise BadFile(path, f"is larger than the limit of {MOST_BYTES // 10**9} GB")
