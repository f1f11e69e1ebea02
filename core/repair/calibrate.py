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
from core.repair.bridges import Bridges, compatible, confidences, find_bridges, with_rivals
from core.repair.debris import debris_features
from core.repair.loosening import lift_hooks_and_crumbs, lift_junctions
from core.repair.oracle import Oracle
from core.repair.site import Site
from core.repair.true_ends import true_end_features
from core.settings import Settings
from core.topology.graph import ContourGraph
from core.tracing.evidence import evidence_of_lines
from models.arrays import Array
from models.judge import SHIPPED_JUDGES, Judge, save_judges
from models.judge_training import automatic_threshold, fit_judge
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
    sheets: int = 500,
    terrain: Annotated[Path | None, typer.Option(help="A folder of GeoTIFF elevation models.")] = None,
    fonts: Annotated[list[Path] | None, typer.Option(help="A folder of fonts; repeatable.")] = None,
    weights: Path = SHIPPED_WEIGHTS,
    out: Path = SHIPPED_JUDGES,
    workers: int = 2,
) -> None:
    judges: dict[str, Judge] = {}
    cases: dict[bool, list[Case]] = defaultdict(list)
    cases_of = partial(_cases_of, terrain=terrain, fonts=tuple(fonts or ()), weights=weights)
    with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
        for seed, found in enumerate(pool.map(cases_of, range(sheets), chunksize=10)):
            cases[seed % HELD_OUT_EVERY == 0] += [
                replace(case, site=replace(case.site, judges=judges)) for case in found
            ]

    # Each judge reads the verdicts of those before it.
    for name in ("bridge", "match", "true_end", "debris"):
        judge = fit_judge(*_table(name, cases[False]))
        features, answers = _table(name, [case for case in cases[True] if case.site.evidence.is_from_network])
        sure = judge.confidence(features)
        threshold = automatic_threshold(sure, answers)
        judges[name] = Judge(judge.tensors | {"automatic_from": np.array([threshold], np.float32)})
        applied = answers[sure >= threshold]
        print(f"{name}: from {threshold:.3f}, {applied.sum()} of {len(applied)} right; {answers.sum()} right in all")
    save_judges(judges, out)


def _cases_of(seed: int, terrain: Path | None, fonts: tuple[Path, ...], weights: Path) -> list[Case]:
    raw, truth = _traced(seed, _materials(terrain, fonts), weights)
    if not truth.stretches:
        return []
    assert raw.evidence is not None
    evidence = raw.evidence
    if seed % WITHOUT_NETWORK_EVERY == 0:
        evidence = evidence_of_lines(raw.graph, (SHEET_PX, SHEET_PX), raw.stroke_px)
    return list(_stages(Site(raw.graph, evidence, raw.edge, {}), Oracle(truth, raw.stroke_px), Dice(seed)))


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
