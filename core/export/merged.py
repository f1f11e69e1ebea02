"""Neighbouring sheets as one layer, with their contours joined across the seams."""

from dataclasses import dataclass, replace

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from pyproj import CRS

from core.export.formats import Output
from core.export.layers import Layers, Result, layers_of, notice_table
from core.problems import Problem
from core.relief.clues import METRES_PER_UNIT
from core.relief.notices import Notice
from core.relief.seams import REACH_STROKES, Seam, SeamEnds, match_ends
from core.scans.crs import converted
from core.topology.graph import ContourGraph
from core.topology.parts import Line, Stretch
from core.topology.polylines import Measured, components, to_polylines, to_shapes
from models.arrays import Array, dot, unit

# A shift is eased out over this many times its length on either side, so that no lines come to cross.
EASING = 6
# An end may stop short of the edge, at a number that the seam cuts through.
NEAR_EDGE_STROKES, AT_EDGE_STROKES = 8, 2
HEADING_STROKES = 4


@dataclass
class _Sheet:
    """In the pixels of the first sheet."""

    edge: shapely.Polygon
    lines: list[Array]
    rows: Array  # of the merged table
    intervals: list[float]


def merge(results: list[Result], output: Output) -> tuple[Layers, list[Array]]:
    """Return the layers, and each sheet's doubtful crossings in its own pixels."""
    if unplaced := [result.name for result in results if not result.frame.georeference.crs_wkt]:
        raise Problem(f"{unplaced[0]} has no coordinate system, so it cannot be merged: place it first.")
    plane, stroke_px = results[0].frame.georeference, results[0].frame.stroke_px
    crs = CRS(plane.crs_wkt)
    each = [output.converted(layers_of(result), crs) for result in results]
    layers = {name: pd.concat([own[name] for own in each], ignore_index=True) for name in each[0]}
    table = layers["contours"]
    factors = _to_one_unit(table)
    polylines = to_polylines(shapely.transform(table.geometry.to_numpy(), plane.to_pixels))

    sheets = []
    for result in results:
        own, rows = result.frame.georeference, np.flatnonzero(table["sheet"] == result.name)
        edge = shapely.transform([result.frame.edge.segmentize(200)], own.to_map)
        edge = shapely.transform(converted(edge, CRS(own.crs_wkt), crs, output.allow_ballpark), plane.to_pixels)[0]
        intervals = [step * factors[rows].max(initial=0) for step in result.heights.intervals if step]
        sheets.append(_Sheet(edge, [polylines[row] for row in rows], rows, intervals))
    links, doubts = _join_seams(sheets, table["elevation"].to_numpy(float), stroke_px)
    chains = _chains([line for sheet in sheets for line in sheet.lines], links)
    shapes = shapely.transform(to_shapes([chain.points for chain in chains]), plane.to_map)
    layers["contours"] = gpd.GeoDataFrame(_merged_rows(table, chains), geometry=shapes, crs=crs)

    seam_errors = notice_table([Notice("seam", point) for points in doubts for point in points], plane)
    layers["height_errors"] = pd.concat([layers["height_errors"], seam_errors], ignore_index=True)
    own_doubts = []
    for result, points in zip(results, doubts, strict=True):
        own, placed = result.frame.georeference, shapely.points(plane.to_map(np.reshape(points, (-1, 2))))
        own_doubts.append(own.to_pixels(shapely.get_coordinates(converted(placed, crs, CRS(own.crs_wkt), True))))
    return layers, own_doubts


def _to_one_unit(table: gpd.GeoDataFrame) -> Array:
    """Convert mixed heights to metres in place, and return what each was multiplied by."""
    units = table["elevation_unit"][table["elevation"].notna()]
    if units.nunique(dropna=False) < 2:
        return np.ones(len(table))
    if units.isna().any():
        name = table["sheet"][units.index[units.isna()][0]]
        raise Problem(f"The heights of {name} have no unit, and others' have: set it before merging.")
    factors = table["elevation_unit"].map(METRES_PER_UNIT).to_numpy(float, na_value=0)
    table["elevation"] = (table["elevation"] * factors).round(4)
    table.loc[units.index, "elevation_unit"] = "m"
    return factors


def _join_seams(sheets: list[_Sheet], heights: Array, stroke_px: float) -> tuple[Array, list[list[Array]]]:
    """Ease the sheets' lines together. Return the pairs of ends to join, each as 2 x its row + 0 or 1."""
    edges, reach_px = np.array([sheet.edge for sheet in sheets], object), REACH_STROKES * stroke_px
    measured = Measured([line for sheet in sheets for line in sheet.lines])
    rows, is_last = np.divmod(np.arange(2 * len(heights)), 2)
    points = measured.at(rows, is_last * measured.lengths[rows])
    behind = measured.at(rows, np.abs(is_last * measured.lengths[rows] - HEADING_STROKES * stroke_px))
    is_free = np.hypot(*(points - points[np.arange(len(points)) ^ 1]).T) > 0

    def at_seam(sheet: _Sheet, other: _Sheet) -> Array:
        ends = np.r_[2 * sheet.rows, 2 * sheet.rows + 1]
        ends = ends[is_free[ends]]
        ends = ends[shapely.dwithin(other.edge.exterior, shapely.points(points[ends]), reach_px)]
        return ends[shapely.dwithin(sheet.edge.exterior, shapely.points(points[ends]), NEAR_EDGE_STROKES * stroke_px)]

    links, unpaired = [np.empty((0, 2), int)], []
    neighbours = [(a, b) for a, b in shapely.STRtree(edges).query(edges, "dwithin", reach_px).T if a < b]
    # Long seams first, so that sheets which only meet at a corner take what is left.
    for a, b in sorted(neighbours, key=lambda pair: -edges[pair[0]].buffer(reach_px).intersection(edges[pair[1]]).area):
        ends = at_seam(sheets[a], sheets[b]), at_seam(sheets[b], sheets[a])
        sides = [SeamEnds(points[side], unit(points[side] - behind[side]), heights[side // 2]) for side in ends]
        seam = match_ends(sides[0], sides[1], stroke_px)
        links.append(np.column_stack([ends[0][seam.pairs[:, 0]], ends[1][seam.pairs[:, 1]]]))
        is_free[links[-1]] = False
        _ease_together(sheets[a], sheets[b], seam, stroke_px)
        touch_px = np.hypot(*seam.shift) + AT_EDGE_STROKES * stroke_px
        for own, other, side in ((a, b, ends[0]), (b, a, ends[1])):
            unpaired += [
                (own, other, end) for end in side[shapely.dwithin(edges[other], shapely.points(points[side]), touch_px)]
            ]

    doubts: list[dict[int, Array]] = [{} for _ in sheets]
    for own, other, end in unpaired:
        # A contour that the neighbour's wider interval leaves out ends here by rights.
        remainders = [abs((heights[end // 2] / step + 0.5) % 1 - 0.5) for step in sheets[other].intervals]
        if is_free[end] and not (remainders and min(remainders) > 1e-3):
            doubts[own][end] = points[end]
    return _without_mixed_heights(np.vstack(links), heights, doubts, sheets, points), [list(d.values()) for d in doubts]


def _without_mixed_heights(
    links: Array, heights: Array, doubts: list[dict[int, Array]], sheets: list[_Sheet], points: Array
) -> Array:
    """A line with no height must not link two that differ. Its links become doubts."""
    chain = components(len(heights), links // 2)
    spread = pd.Series(heights).groupby(chain).transform(lambda values: values.max() - values.min()).to_numpy()
    is_mixed = (spread[links[:, 0] // 2] > 1e-3) & np.isnan(heights[links // 2]).any(axis=1)
    for own, sheet in zip(doubts, sheets, strict=True):
        own.update({end: points[end] for end in links[is_mixed, 0] if end // 2 in sheet.rows})
    return links[~is_mixed]


def _ease_together(first: _Sheet, second: _Sheet, seam: Seam, stroke_px: float) -> None:
    """Each sheet gives half of the shift, less and less of it away from the seam."""
    width_px = EASING * np.hypot(*seam.shift)
    if len(seam.pairs) < 3 or width_px < stroke_px:
        return
    for sheet, other, move in ((first, second, seam.shift / 2), (second, first, -seam.shift / 2)):
        border = sheet.edge.exterior.intersection(other.edge.buffer(np.hypot(*seam.shift) + 2 * stroke_px))
        shapes = to_shapes(sheet.lines)
        for index in shapely.STRtree(shapes).query(border, "dwithin", width_px):
            points = shapely.get_coordinates(shapes[index].segmentize(width_px / 3))
            nearness = 1 - shapely.distance(border, shapely.points(points)) / width_px
            sheet.lines[index] = points + np.maximum(nearness, 0)[:, None] * move


def _chains(polylines: list[Array], links: Array) -> list[Line]:
    """Linked ends meet halfway. A stretch's id is its row."""
    polylines = polylines.copy()
    for pair in links:
        middle = np.mean([polylines[end // 2][-(end % 2)] for end in pair], axis=0)
        for row, is_last in zip(*np.divmod(pair, 2), strict=True):
            line = polylines[row] if is_last else polylines[row][::-1]
            # The end itself goes only if it has passed the middle, and the line would double back.
            line = np.vstack([line[: -1 if dot(middle - line[-1], line[-1] - line[-2]) <= 0 else None], middle])
            polylines[row] = line if is_last else line[::-1]
    graph = ContourGraph(map(Stretch, polylines))
    # Ends of two sheets may meet by chance; only the linked ones are to be joined.
    chain = components(len(polylines), links // 2)
    lines = []
    for line in graph.lines():
        if len(set(chain[line.ids])) == 1:
            lines.append(line)
            continue
        for label in set(chain[line.ids]):
            ids = [key for key in line.ids if chain[key] == label]
            parts = ContourGraph(graph.stretches[key] for key in ids).lines()
            lines += [replace(part, ids=[ids[index] for index in part.ids]) for part in parts]
    return lines


def _merged_rows(table: gpd.GeoDataFrame, chains: list[Line]) -> pd.DataFrame:
    """Each field's first known value. A line is reviewed if all its parts are, and names all its sheets."""
    rows = pd.DataFrame(table.drop(columns="geometry")).iloc[[row for chain in chains for row in chain.ids]]
    grouped = rows.groupby(np.repeat(np.arange(len(chains)), [len(chain.ids) for chain in chains]))
    names = grouped["sheet"].agg(lambda names: ", ".join(sorted(set(names))))
    return grouped.first().assign(sheet=names, reviewed=grouped["reviewed"].all())
