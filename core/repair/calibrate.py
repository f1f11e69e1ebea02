"""Fit the repair judges on generated sheets: `python -m core.repair.calibrate --help`.

Run it again whenever the shipped network or a repair feature changes.
"""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain
from multiprocessing import get_context
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from core.repair.automatic import mend
from core.repair.bridges import confidences, find_bridges, with_company
from core.repair.debris import is_on_speck
from core.repair.ends import tails_of
from core.repair.oracle import Oracle
from core.repair.paths import PATH_POINTS
from core.repair.practice import Case, Source, case_of, is_crowded
from core.repair.site import Site
from core.repair.true_ends import true_end_features
from core.topology.polylines import evenly_spaced
from models.arrays import Array
from models.judge import SHIPPED_JUDGES, Judge, save_judges
from models.judge_training import LEAST_AUTOMATIC_CONFIDENCE, automatic_threshold, fit_judge
from models.prediction import SHIPPED_WEIGHTS

ACTING_ALONE = ("match", "true_end", "run_out")


def calibrate(
    sheets: int = 760,
    held_out: int = 440,
    terrain: Annotated[Path | None, typer.Option(help="A folder of GeoTIFF elevation models.")] = None,
    fonts: Annotated[list[Path] | None, typer.Option(help="A folder of fonts; repeatable.")] = None,
    weights: Path = SHIPPED_WEIGHTS,
    out: Path = SHIPPED_JUDGES,
    workers: int = 2,
) -> None:
    judges: dict[str, Judge] = {}
    source = Source(terrain, tuple(fonts or ()), weights)
    with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
        found = chain.from_iterable(pool.map(source.cases, range(sheets), chunksize=10))
        cases = [replace(case, site=replace(case.site, judges=judges)) for case in found]
        # Each judge reads the verdicts of those before it.
        for name in ("bridge", *ACTING_ALONE, "debris"):
            judges[name] = fit_judge(*_table(name, cases))
        judges |= {name: judges[name].acting_from(LEAST_AUTOMATIC_CONFIDENCE) for name in ACTING_ALONE}
        # Fixes compete and build on each other, so they are judged as a whole repair makes them.
        seeds = range(sheets, sheets + held_out)
        made = list(pool.map(partial(_fixes_made, source, judges), seeds, chunksize=10))
    for name in ACTING_ALONE:
        ordinary, crowded = (
            np.vstack([fixes[name] for seed, fixes in zip(seeds, made, strict=True) if is_crowded(seed) == wanted])
            for wanted in (False, True)
        )
        together = np.vstack([ordinary, crowded])
        threshold = max(automatic_threshold(fixes[:, 0], fixes[:, 1] == 1) for fixes in (ordinary, together))
        judges[name] = judges[name].acting_from(threshold)
        for title, fixes in (("ordinary", ordinary), ("crowded", crowded)):
            applied = fixes[fixes[:, 0] >= threshold, 1]
            print(f"{name}, {title} sheets: from {threshold:.3f}, {applied.sum():.0f} of {len(applied)} are right")
    save_judges(judges, out)


def _fixes_made(source: Source, judges: dict[str, Judge], seed: int) -> dict[str, Array]:
    """For each judge, the confidence of every fix that it weighs in a repair, and whether that is right."""
    if not (traced := source.traced(seed)):
        return dict.fromkeys(ACTING_ALONE, np.empty((0, 2)))
    site, oracle = replace(traced[0], judges=judges), traced[1]
    mend(site)
    made = {"match": np.reshape(list(_bridges_made(site, oracle)), (-1, 2))}
    bridges = find_bridges(site, site.loose_ends())
    case, is_long = case_of(site, oracle, bridges), ~is_on_speck(site, bridges.ends.nodes)
    for name, is_weighed in (("true_end", is_long), ("run_out", is_long[case.run_outs.rows])):
        ((features, answers),) = _rows(name, case)
        made[name] = np.column_stack([judges[name].confidence(features), answers])[is_weighed]
    return {name: fixes[~np.isnan(fixes[:, 1])] for name, fixes in made.items()}


def _bridges_made(site: Site, oracle: Oracle) -> Iterator[tuple[float, float]]:
    for key, bridge in list(site.graph.stretches.items()):
        if bridge.confidence:
            with site.graph.change(keep=False):
                site.graph.remove(key)
                if all(site.graph.degree(node) == 1 for node in bridge.nodes):
                    tails = tails_of(site, list(bridge.nodes))
                    path = evenly_spaced([bridge.points], PATH_POINTS)
                    yield bridge.confidence, oracle.right_paths(path, tails[:1], tails[1:])[0]


def _rows(name: str, case: Case) -> list[tuple[Array, Array]]:
    bridges = case.bridges
    match name:
        case "debris":
            return [(case.line_features, case.is_debris)]
        case "true_end":
            return [(true_end_features(bridges, confidences(case.site, bridges)), case.is_true_stop)]
        case "run_out":
            return [(case.run_outs.with_bridges(bridges, confidences(case.site, bridges)), case.is_right_run_out)]
    features = bridges.features if name == "bridge" else with_company(case.site, bridges)
    return [(features[:, side], case.is_right) for side in (0, 1)]


def _table(name: str, cases: list[Case]) -> tuple[Array, Array]:
    rows = [row for case in cases for row in _rows(name, case)]
    features, answers = (np.concatenate([row[column] for row in rows]) for column in (0, 1))
    return features[~np.isnan(answers)], answers[~np.isnan(answers)] == 1


if __name__ == "__main__":
    typer.run(calibrate)
