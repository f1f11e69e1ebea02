"""Generated sheets on which the repair judges learn, with the right answers."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import shapely

from core.edits.edit import Edit, apply_edit
from core.extraction import extract, graph_within, load_predictor
from core.generated import as_scan, truth_of
from core.problems import Refused
from core.repair.bridges import Bridges, compatible, find_bridges
from core.repair.debris import debris_features
from core.repair.loosening import lift_hooks_and_crumbs, lift_junctions, lift_strays
from core.repair.oracle import Oracle
from core.repair.run_out import RunOuts, find_run_outs
from core.repair.site import Site
from core.settings import Settings
from core.topology.graph import ContourGraph
from core.topology.parts import Stretch
from core.topology.polylines import Measured
from core.tracing.evidence import evidence_of_lines
from core.tracing.ridges import trace_ridges
from models.arrays import Array, unit
from models.prediction import NUMBER, Prediction
from models.synthetic.accidents import draw_ordinary_sheet
from models.synthetic.chance import Dice
from models.synthetic.sheet import Materials, SyntheticSheet, draw_sheet

SHEET_PX = (624, 944)
# The others are ordinary. The judges must know a crowded sheet when they see one.
CROWDED_EVERY = 4
# Imported lines come with no network's opinion, and the judges must serve them too.
WITHOUT_NETWORK_EVERY = 5
# The network draws straight through the generator's numbers. At real ones it often stops, and the judges must bridge.
BAFFLED_EVERY = 2
# Most real contours end at a printed rule, not at the edge of the picture.
FRAMED_EVERY, MARGIN_PX = 3, 16
MOST_RUNGS = 40


@dataclass
class Case:
    """One sheet at one stage of its repair, with the right answers."""

    site: Site
    bridges: Bridges
    is_right: Array
    is_true_stop: Array
    line_features: Array
    is_debris: Array
    run_outs: RunOuts
    is_right_run_out: Array


def is_crowded(seed: int) -> bool:
    return seed % CROWDED_EVERY == 0


@dataclass(frozen=True)
class Source:
    """Where the sheets come from, in a form that workers can be sent."""

    terrain: Path | None
    fonts: tuple[Path, ...]
    weights: Path

    def traced(self, seed: int) -> tuple[Site, Oracle] | None:
        """None for a sheet without contours."""
        sheet = (draw_sheet if is_crowded(seed) else draw_ordinary_sheet)(
            seed, SHEET_PX, _materials(self.terrain, self.fonts)
        )
        image, margin_px = (sheet.image, 0) if seed % FRAMED_EVERY else (_framed(sheet, Dice(seed)), MARGIN_PX)
        neatline = shapely.box(0, 0, *SHEET_PX[::-1]).buffer(-margin_px)
        settings = Settings(repair=False, neatline=list(neatline.exterior.coords))
        with as_scan(image) as scan:
            raw, truth = extract(scan, load_predictor(self.weights, "auto"), settings), truth_of(sheet)
        if not truth.stretches or raw.evidence is None:
            return None
        site = Site(raw.graph, raw.evidence, raw.edge, {})
        return baffled_by_numbers(site, Dice(seed)) if seed % BAFFLED_EVERY else site, Oracle(truth, raw.stroke_px)

    def cases(self, seed: int) -> list[Case]:
        if not (traced := self.traced(seed)):
            return []
        sites, oracle, dice = [traced[0]], traced[1], Dice(seed)
        if seed % WITHOUT_NETWORK_EVERY == 0 and sites[0].graph.stretches:
            sites.append(_as_imported(sites[0], dice))
        return [case for site in sites for case in _stages(site, oracle, dice)]


def case_of(site: Site, oracle: Oracle, bridges: Bridges) -> Case:
    ends, lines, is_right = bridges.ends, site.graph.lines(), oracle.right_bridges(bridges)
    run_outs = find_run_outs(site, ends)
    return Case(
        # The lines and rasters would fill the memory, and nothing reads them again.
        replace(site, graph=ContourGraph(), evidence=replace(site.evidence, prediction=None)),  # type: ignore[arg-type]
        replace(bridges, courses=[]),
        is_right,
        oracle.true_stops(ends, np.isin(np.arange(len(ends.nodes)), bridges.pairs[is_right == 1])),
        debris_features(site, lines),
        oracle.needless_lines(lines),
        run_outs,
        oracle.right_run_outs(run_outs.paths, ends.tails[run_outs.rows]),
    )


_materials = cache(Materials.from_folders)


def _framed(sheet: SyntheticSheet, dice: Dice) -> Array:
    """With a rule round the map, and bare paper beyond it."""
    image, inside = np.empty_like(sheet.image), (slice(MARGIN_PX, -MARGIN_PX),) * 2
    image[:], image[inside] = np.quantile(sheet.image[::8, ::8], 0.85, axis=(0, 1)), sheet.image[inside]
    near, far = np.array([(0, 0), SHEET_PX[::-1]]) + [[MARGIN_PX], [-MARGIN_PX]] + dice.integers(-1, 2, (2, 2))
    width_px = max(1, round(sheet.style.stroke_px * dice.uniform(0.4, 1.2)))
    return cv2.rectangle(image, near.tolist(), far.tolist(), (dice.uniform(20, 90),) * 3, width_px, cv2.LINE_AA)


def baffled_by_numbers(traced: Site, dice: Dice) -> Site:
    """Traced again, as if the network had seen only a blur inside each number."""
    probability, details = traced.evidence.prediction
    in_number = cv2.resize(cv2.GaussianBlur(details[..., NUMBER], (0, 0), 1), probability.shape[::-1])
    blur = cv2.GaussianBlur(probability, (0, 0), dice.uniform(1.5, 4)) * dice.uniform(0.4, 1)
    probability = probability + np.minimum(in_number / 160, 1) * (blur - probability)
    evidence = replace(traced.evidence, prediction=Prediction(probability.astype(np.uint8), details))
    lines = [line / evidence.scale for line in trace_ridges(evidence.prediction)]
    return Site(graph_within(traced.edge, lines, evidence), evidence, traced.edge, {})


def _as_imported(traced: Site, dice: Dice) -> Site:
    """The same lines with no network's opinion, and with the rungs and spurs that other tracers leave."""
    graph, stroke_px = ContourGraph(traced.graph.stretches.values()), traced.stroke_px
    points = Measured([line.points for line in graph.lines()]).every(5 * stroke_px)[0]
    lines = shapely.MultiLineString([stretch.shape for stretch in graph.stretches.values()])
    for start in dice.permutation(points)[: dice.integers(MOST_RUNGS)]:
        heading = unit(traced.evidence.flow(start)[::-1] * dice.pick([(-1, 1), (1, -1)]) + dice.normal(0, 0.3, 2))
        spur = start + np.outer([0.2, dice.uniform(2, 12) * stroke_px], heading)
        met = shapely.get_coordinates(lines.intersection(shapely.linestrings(spur)))
        stop = min(met, key=lambda point: np.hypot(*(point - start)), default=spur[1])
        with suppress(Refused):
            apply_edit(graph, Edit("draw", drawn=(Stretch(np.stack([start, stop])),)))
    return Site(graph, evidence_of_lines(graph, SHEET_PX, stroke_px), traced.edge, {})


def _stages(site: Site, oracle: Oracle, dice: Dice) -> Iterator[Case]:
    """Walk through a repair as `repair` does, with the oracle taking the easier decisions."""
    graph = site.graph
    lift_junctions(site, graph.junctions())
    for lift in (None, None, lift_hooks_and_crumbs, lift_strays):
        if lift:
            lift(site, site.loose_ends())
        bridges = find_bridges(site, site.loose_ends())
        case = case_of(site, oracle, bridges)
        yield case
        gaps = np.hypot(*(bridges.paths[:, 0] - bridges.paths[:, -1]).T) / site.stroke_px
        is_easy = (case.is_right == 1) & (dice.random(len(gaps)) < 1 - gaps / 25) & (dice.random(len(gaps)) < 0.8)
        order = np.argsort(gaps)
        for row in compatible(bridges, order[is_easy[order]]):
            graph.add(bridges.stretch(row, 1, is_automatic=True))
