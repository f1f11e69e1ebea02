"""Fit the repair judges on generated sheets: `python -m core.repair.calibrate --help`.

Run it again whenever the shipped network or a repair feature changes.
"""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path
from typing import Annotated

import numpy as np
import shapely
import typer

from core.extraction import Extraction, extract, load_predictor
from core.generated import as_scan, truth_of
from core.repair.automatic import repair
from core.repair.bridges import Bridges, compatible, confidences, find_bridges, with_rivals
from core.repair.debris import debris_features
from core.repair.ends import describe_ends
from core.repair.loosening import lift_hooks_and_crumbs, lift_junctions
from core.repair.oracle import Oracle
from core.repair.site import Site
from core.repair.true_ends import true_end_features
from core.settings import Settings
from core.topology.graph import ContourGraph
from core.tracing.evidence import evidence_of_lines
from models.arrays import Array
from models.judge import SHIPPED_JUDGES, Judge, save_judges
from models.judge_training import LEAST_AUTOMATIC_CONFIDENCE, automatic_threshold, fit_judge
from models.prediction import SHIPPED_WEIGHTS
from models.synthetic.chance import Dice
from models.synthetic.sheet import Materials, draw_sheet

SHEET_PX = 640
HELD_OUT_EVERY = 4
# Imported lines come with no network's opinion, and the judges must serve them too.
WITHOUT_NETWORK_EVERY = 7


@dataclass
class Case:
    """One sheet at one stage of its repair, with the right answers."""

    site: Site
    bridges: Bridges
    is_right: Array
    is_true_stop: Array
    line_features: Array
    is_debris: Array


def calibrate(
    sheets: int = 900,
    terrain: Annotated[Path | None, typer.Option(help="A folder of GeoTIFF elevation models.")] = None,
    fonts: Annotated[list[Path] | None, typer.Option(help="A folder of fonts; repeatable.")] = None,
    weights: Path = SHIPPED_WEIGHTS,
    out: Path = SHIPPED_JUDGES,
    workers: int = 2,
) -> None:
    judges: dict[str, Judge] = {}
    cases: dict[bool, list[Case]] = defaultdict(list)
    source = Source(terrain, tuple(fonts or ()), weights)
    with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
        for seed, found in enumerate(pool.map(source.cases, range(sheets), chunksize=10)):
            cases[seed % HELD_OUT_EVERY == 0] += [
                replace(case, site=replace(case.site, judges=judges)) for case in found
            ]

        # Each judge reads the verdicts of those before it.
        for name in ("bridge", "match", "true_end", "debris"):
            judges[name] = fit_judge(*_table(name, cases[False])).acting_from(LEAST_AUTOMATIC_CONFIDENCE)
        for name in ("true_end", "debris"):
            features, answers = _table(name, [case for case in cases[True] if case.site.evidence.is_from_network])
            judges[name] = _calibrated(name, judges[name], judges[name].confidence(features), answers)
        # Bridges compete and build on each other, so they are judged as a whole repair makes them.
        made = np.vstack(
            list(pool.map(partial(source.bridges_made, judges), range(0, sheets, HELD_OUT_EVERY), chunksize=10))
        )
    made = made[~np.isnan(made[:, 1])]
    save_judges(judges | {"match": _calibrated("bridges", judges["match"], made[:, 0], made[:, 1] == 1)}, out)


def _calibrated(name: str, judge: Judge, confidences: Array, answers: Array) -> Judge:
    threshold = automatic_threshold(confidences, answers)
    applied = answers[confidences >= threshold]
    print(f"{name}: from {threshold:.3f}, {applied.sum()} of {len(applied)} are right")
    return judge.acting_from(threshold)


@dataclass(frozen=True)
class Source:
    """Where the sheets come from, in a form that workers can be sent."""

    terrain: Path | None
    fonts: tuple[Path, ...]
    weights: Path

    def cases(self, seed: int) -> list[Case]:
        raw, truth = _traced(seed, _materials(self.terrain, self.fonts), self.weights)
        if not truth.stretches or raw.evidence is None:
            return []
        evidence = raw.evidence
        if seed % WITHOUT_NETWORK_EVERY == 0:
            evidence = evidence_of_lines(raw.graph, (SHEET_PX, SHEET_PX), raw.stroke_px)
        return list(_stages(Site(raw.graph, evidence, raw.edge, {}), Oracle(truth, raw.stroke_px), Dice(seed)))

    def bridges_made(self, judges: dict[str, Judge], seed: int) -> Array:
        """For each bridge of a repair, its confidence and whether it is right."""
        raw, truth = _traced(seed, _materials(self.terrain, self.fonts), self.weights)
        if not truth.stretches or raw.evidence is None:
            return np.empty((0, 2))
        site, oracle = Site(raw.graph, raw.evidence, raw.edge, judges), Oracle(truth, raw.stroke_px)
        repair(site)
        rows = []
        for key, bridge in list(site.graph.stretches.items()):
            with site.graph.change(keep=False):
                site.graph.remove(key)
                if bridge.confidence and all(site.graph.degree(node) == 1 for node in bridge.nodes):
                    tails = describe_ends(site, list(bridge.nodes)).tails
                    rows.append((bridge.confidence, oracle.right_paths(bridge.points[None], tails[:1], tails[1:])[0]))
        return np.reshape(rows, (-1, 2))


_materials = cache(Materials.from_folders)


def _traced(seed: int, materials: Materials, weights: Path) -> tuple[Extraction, ContourGraph]:
    sheet = draw_sheet(seed, (SHEET_PX, SHEET_PX), materials)
    settings = Settings(repair=False, neatline=list(shapely.box(0, 0, SHEET_PX, SHEET_PX).exterior.coords))
    with as_scan(sheet.image) as scan:
        return extract(scan, load_predictor(weights, "auto"), settings), truth_of(sheet)


def _stages(site: Site, oracle: Oracle, dice: Dice) -> Iterator[Case]:
    """Walk through a repair as `repair` does, with the oracle taking the easier decisions."""
    graph = site.graph
    lift_junctions(site, graph.junctions())
    for stage in range(3):
        if stage == 2:
            lift_hooks_and_crumbs(site, site.loose_ends())
        bridges, lines = find_bridges(site, site.loose_ends()), graph.lines()
        is_right, is_debris = oracle.right_bridges(bridges), oracle.false_lines(lines)
        has_bridge = np.isin(np.arange(len(bridges.ends.nodes)), bridges.pairs[is_right == 1])
        yield Case(
            # The lines and rasters would fill the memory, and nothing reads them again.
            replace(site, graph=ContourGraph(), evidence=replace(site.evidence, prediction=None)),  # type: ignore[arg-type]
            bridges,
            is_right,
            oracle.true_stops(bridges.ends, has_bridge),
            debris_features(site, lines),
            is_debris,
        )
        gaps = np.hypot(*(bridges.paths[:, 0] - bridges.paths[:, -1]).T) / site.stroke_px
        is_easy = (is_right == 1) & (dice.random(len(gaps)) < 1 - gaps / 25) & (dice.random(len(gaps)) < 0.8)
        order = np.argsort(gaps)
        for row in compatible(bridges, order[is_easy[order]]):
            graph.add(bridges.stretch(row, 1, is_automatic=True))


def _table(name: str, cases: list[Case]) -> tuple[Array, Array]:
    rows = []
    for case in cases:
        if name == "debris":
            rows.append((case.line_features, case.is_debris))
        elif name == "true_end":
            rows.append((true_end_features(case.bridges, confidences(case.site, case.bridges)), case.is_true_stop))
        else:
            features = case.bridges.features if name == "bridge" else with_rivals(case.site, case.bridges)
            rows += [(features[:, side], case.is_right) for side in (0, 1)]
    features, answers = (np.concatenate([row[column] for row in rows]) for column in (0, 1))
    return features[~np.isnan(answers)], answers[~np.isnan(answers)] == 1


if __name__ == "__main__":
    typer.run(calibrate)
