"""Heights, planted wrong joins, seams and terrain: `python -m benchmarks.heights --help`."""

import time
from dataclasses import replace
from uuid import uuid4

import geopandas as gpd
import numpy as np
import rasterio
import shapely
import typer
from rasterio import Affine
from scipy.interpolate import LinearNDInterpolator
from scipy.ndimage import map_coordinates
from scipy.spatial import KDTree

from benchmarks.common import DRAWN, TestSet, contourdesk, drawn_scan, reference_score, report, scratch, truth_beside
from core.edits.edit import Edit, apply_edit
from core.edits.picking import line_near, part_of_line
from core.export.formats import Output
from core.export.geotiff import geotiff_bytes
from core.export.sheets import export_merged, export_sheet
from core.intake.add import add_sheet
from core.problems import Refused
from core.relief.heights import find_heights
from core.relief.slopes import Slopes
from core.review.desk import Desk, Step
from core.scans.georeference import Georeference
from core.scans.reader import open_scan
from core.settings import Settings
from core.topology.graph import ContourGraph
from core.topology.parts import Mark, Stretch
from core.topology.polylines import Measured, to_polylines
from models.arrays import Array, points_along
from models.synthetic.chance import Dice

benchmarks = typer.Typer()
# A notice this near a planted join leads the operator to it.
FOUND_STROKES = 60


@benchmarks.command()
def entered(test_set: TestSet, count: int = 10) -> None:
    """With no help, and then with the true height typed on the longest line that lacks one, ten times."""
    with scratch() as (folder, workspace):
        for scan in (drawn_scan(test_set, name) for name in DRAWN):
            desk = Desk(workspace, add_sheet(workspace, scan, Settings(), truth_beside(scan)).id)
            assert desk.truth is not None
            for typed in range(count + 1):
                started, heights = time.perf_counter(), desk.height_finder()()
                seconds = time.perf_counter() - started
                if typed in (0, count):
                    export_sheet(desk.sheet, folder / "out.gpkg")
                    score = reference_score(test_set, "judge", folder / "out.gpkg", scan)
                    shares = {name: score[f"elevation_{name}"] for name in ("right", "wrong")}
                    report(f"{scan.stem}, {typed} typed", shares | {"seconds to spread": seconds})
                for line in sorted(set(desk.graph.lines()) - heights.of_lines.keys(), key=lambda line: -line.length_px):
                    middle = points_along(line.points, np.array([line.length_px / 2]))[0]
                    if hit := line_near(desk.truth, middle, 3):
                        mark = Mark.at(middle, "height", hit.line.attributes["elevation"])
                        desk.commit([Step.of(Edit("height", marked=(mark,)))], uuid4().hex, "operator", "simulated")
                        break


@benchmarks.command()
def planted(test_set: TestSet, each: int = 10) -> None:
    """Cut two neighbouring true contours and join them to each other, which leaves no dangle and no crossing."""
    dice, near, anywhere = Dice(0), list[bool](), list[bool]()
    with scratch() as (_, workspace):
        for scan in (drawn_scan(test_set, name) for name in DRAWN):
            desk = Desk(workspace, add_sheet(workspace, scan, Settings(), truth_beside(scan)).id)
            assert desk.truth is not None
            graph = ContourGraph(replace(stretch, attributes={}) for stretch in desk.truth.stretches.values())
            stroke_px, before = desk.frame.stroke_px, len(near)
            usual = len(_contradictions(graph, desk))
            slopes = Slopes.of([line.points for line in graph.lines() if line.kind != "intermediate"], stroke_px)
            while len(near) < before + each:
                sample = dice.pick(np.flatnonzero(slopes.is_steady[:, 0]).tolist())
                places = slopes.points[[sample, slopes.seen[sample, 0]]]
                true = [line_near(desk.truth, place, 1) for place in places]
                if len({hit.line.attributes["elevation"] for hit in true if hit}) < 2:
                    continue
                try:
                    delta = apply_edit(graph, _wrong_join(graph, places, stroke_px), may_cross=False)
                except Refused, IndexError:
                    continue
                found = _contradictions(graph, desk)
                near.append(KDTree(found).query(places[0])[0] < FOUND_STROKES * stroke_px)
                anywhere.append(near[-1] or len(found) > usual)
                graph.take_back(delta)
    report(f"{len(near)} wrong joins", {"queued at the place": np.mean(near), "queued anywhere": np.mean(anywhere)})


def _contradictions(graph: ContourGraph, desk: Desk) -> Array:
    notices = find_heights(graph.lines(), [], desk.details.clues, desk.frame.stroke_px).notices
    return np.reshape([notice.point for notice in notices if notice.type != "unlabelled"], (-1, 2))


def _wrong_join(graph: ContourGraph, places: Array, stroke_px: float) -> Edit:
    hits = [hit for place in places if (hit := line_near(graph, place, 1))]
    first, second = (part_of_line(hit.line, hit.along_px - 3 * stroke_px, hit.along_px + 3 * stroke_px) for hit in hits)
    ends, others = (np.array([part[0].points[0], part[-1].points[-1]]) for part in (first, second))
    others = min(others, others[::-1], key=lambda option: np.hypot(*(option - ends).T).sum())
    return Edit("join", first + second, tuple(Stretch(np.array(pair)) for pair in zip(ends, others, strict=True)))


@benchmarks.command()
def seams(test_set: TestSet, shift_px: float = 5) -> None:
    """Cut state5k in four, misplace each part, extract them and merge."""
    path, dice = drawn_scan(test_set, "state5k"), Dice(0)
    with scratch() as (folder, workspace), open_scan(path) as scan:
        whole, width, height, sheets = scan.georeference, scan.width // 2, scan.height // 2, []
        for index, (left, top) in enumerate([(0, 0), (width, 0), (0, height), (width, height)]):
            shift = shift_px * dice.uniform(0.5, 1) * np.exp(1j * dice.uniform(0, 2 * np.pi))
            placed = Georeference.of(
                whole.transform @ Affine.translation(left + shift.real, top + shift.imag), whole.crs_wkt
            )
            (part := folder / f"{index}.tif").write_bytes(geotiff_bytes(scan.read(left, top, width, height), placed))
            sheets.append(add_sheet(workspace, part, Settings()))
        doubts = export_merged(sheets, folder / "merged.gpkg", Output())
        merged = gpd.read_file(folder / "merged.gpkg", layer="contours")
    truth = gpd.read_file(truth_beside(path), layer="contours")
    cross = shapely.MultiLineString([[(width, 0), (width, 2 * height)], [(0, height), (2 * width, height)]])
    true_lines, lines = (shapely.transform(table.geometry.to_numpy(), whole.to_pixels) for table in (truth, merged))
    # A crossing is joined if one line of two sheets runs beside the true contour on both sides of the seam.
    tree, joined, mixed = shapely.STRtree(lines), [], 0
    for true_line, elevation in zip(true_lines, truth["elevation"], strict=True):
        for crossing in shapely.get_parts(true_line.intersection(cross)) if true_line.intersects(cross) else ():
            sides = shapely.line_interpolate_point(
                true_line, np.maximum(true_line.project(crossing) + np.array([-15, 15]), 0)
            )
            both = set.intersection(*(set(tree.query(side, "dwithin", shift_px + 3)) for side in sides))
            both = {row for row in both if "," in merged["sheet"][row]}
            joined.append(any(not abs(merged["elevation"][row] - elevation) > 0 for row in both))
            mixed += bool(both) and not joined[-1]
    report(
        f"{len(joined)} crossings",
        {"joined": np.mean(joined), "only by a line of another height": mixed, "queued ends": doubts},
    )


@benchmarks.command()
def terrain(test_set: TestSet) -> None:
    """From every other contour of quad24k, meet those left out. RMSE is in intervals of the contours given."""
    truth = gpd.read_file(truth_beside(drawn_scan(test_set, "quad24k")), layer="contours")
    truth = truth[truth["kind"] != "intermediate"]
    interval = 2 * np.diff(np.unique(truth["elevation"])).min()
    is_given = truth["elevation"] % interval == 0
    (given, given_heights), (points, heights) = (_samples(truth[part]) for part in (is_given, ~is_given))
    with scratch() as (folder, _):
        truth[is_given].to_file(folder / "given.gpkg")
        contourdesk("dem", folder / "given.gpkg", "--out", folder / "dem.tif")
        with rasterio.open(folder / "dem.tif") as dem:
            columns, rows = ~dem.transform * tuple(points.T)
            ours = map_coordinates(
                dem.read(1, masked=True).filled(np.nan), [rows - 0.5, columns - 0.5], order=1, cval=np.nan
            )
    tin = LinearNDInterpolator(given - given[0], given_heights)(points - given[0])
    is_compared = np.isfinite(ours + tin)
    misses = {
        name: np.sqrt(np.mean((z - heights)[is_compared] ** 2)) / interval for name, z in (("ours", ours), ("TIN", tin))
    }
    report("RMSE", misses | {"share compared": is_compared.mean()})


def _samples(table: gpd.GeoDataFrame) -> tuple[Array, Array]:
    points, owners = Measured(to_polylines(table.geometry.to_numpy())).every(6)
    return points, table["elevation"].to_numpy(float)[owners]


if __name__ == "__main__":
    benchmarks()
