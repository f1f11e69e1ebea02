import numpy as np
import pytest
import shapely

from core.edits.edit import apply_edit
from core.extraction import extract, load_predictor
from core.generated import as_scan
from core.repair.proposals import propose
from core.repair.site import Site
from core.settings import Settings
from core.topology.errors import Rules
from models.prediction import SHIPPED_WEIGHTS
from models.synthetic.sheet import draw_sheet
from tests.shapes import PAPER, Outline, graph_of, inspector_of, picture_of, ring, site_of, wave

SLOPE = [wave(y) for y in range(30, 290, 16)]


def extracted(picture, **settings):
    with as_scan(picture) as scan:
        return extract(scan, load_predictor(SHIPPED_WEIGHTS, "cpu"), Settings(**settings))


def take_first_proposals(site):
    while faults := list(inspector_of(site.graph, site.edge).faults):
        max((found[0] for found in propose(site, faults).values()), key=lambda best: best.confidence).apply(site.graph)
    return site.graph


def crossings(graph):
    """Counted from the bare geometry, so that a crossing without a node would show."""
    noded = shapely.get_parts(
        shapely.line_merge(shapely.union_all([stretch.shape for stretch in graph.stretches.values()]))
    )
    ends = np.concatenate([shapely.get_coordinates(shapely.get_point(noded, end)) for end in (0, -1)])
    places, counts = np.unique(ends, axis=0, return_counts=True)
    return {tuple(place) for place in places[counts > 2].round(2).tolist()}


def test_three_contours_cut_on_a_slant_each_join_their_own():
    cuts = {140: 170, 148: 185, 156: 200}
    halves = [half for y, x in cuts.items() for half in ([(0, y), (x, y)], [(x + 20, y), (400, y)])]
    graph = take_first_proposals(site_of(graph_of(*halves, [(0, 132), (400, 132)], [(0, 164), (400, 164)])))
    assert len(graph.lines()) == 5
    assert all(np.ptp(line.points[:, 1]) < 2 for line in graph.lines())


def test_a_rung_between_two_contours_goes():
    lines = [[(0, y), (400, y)] for y in range(114, 190, 12)]
    graph = take_first_proposals(site_of(graph_of(*lines, [(200, 138), (201, 150)])))
    assert len(graph.lines()) == len(lines)
    assert all(np.ptp(line.points[:, 1]) < 2 for line in graph.lines())


def test_a_fold_through_a_slope_is_bridged_and_a_hilltop_stays():
    picture = picture_of([*SLOPE[:10], ring(200, 240, 14)])
    picture[:200, 196:204] = PAPER
    found = extracted(picture)
    assert len(found.graph.lines()) == 11 and not inspector_of(found.graph, found.edge).faults


def test_lines_that_may_meet_keep_their_junctions():
    found = extracted(picture_of(SLOPE), rules=Rules(keep_junctions=True))
    assert {edit.action for edit in found.repairs} <= {"join"} and len(found.graph.lines()) == len(SLOPE)


@pytest.mark.parametrize("seed", [3, 5, 8, 13])
def test_no_fix_makes_a_crossing_and_reverting_them_all_gives_the_raw_lines(seed):
    picture = draw_sheet(seed, (448, 448)).image
    raw, repaired = extracted(picture, repair=False), extracted(picture)
    graph = repaired.graph
    assert repaired.repairs and crossings(graph) <= crossings(raw.graph)

    before, site = crossings(graph), Site(graph, repaired.evidence, repaired.edge)
    for proposals in list(propose(site, list(inspector_of(graph).faults)).values())[:12]:
        assert 1 <= len(proposals) <= 3
        for proposal in proposals:
            delta = proposal.apply(graph)
            assert crossings(graph) <= before
            graph.take_back(delta)

    for index in np.random.default_rng(seed).permutation(len(repaired.repairs)):
        apply_edit(graph, repaired.repairs[index].opposite())
    assert Outline(graph) == Outline(raw.graph)
