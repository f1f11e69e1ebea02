import numpy as np
import pytest
import shapely

from core.edits.edit import apply_edit
from core.extraction import extract, load_predictor
from core.generated import as_scan
from core.repair.automatic import repair
from core.repair.proposals import propose
from core.repair.site import Site
from core.settings import Settings
from core.topology.errors import Rules
from core.topology.parts import node_at
from core.tracing.evidence import Evidence
from models.examples import centreline_mask
from models.prediction import SHIPPED_WEIGHTS, prediction_of_ridges
from models.synthetic.sheet import draw_sheet
from tests.shapes import BROWN, PAPER, Outline, graph_of, inspector_of, picture_of, ring, site_of, wave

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


def steep_bend(offset_px, left=0, right=400):
    """Contours that bend too sharply for any simple curve to pass between them."""
    xs = np.arange(left, right + 1, 2.0)
    return np.column_stack([xs, 150 + offset_px + 14 * np.sin(xs / 14)])


@pytest.mark.parametrize("lost", [1, 2])
def test_contours_that_merge_on_a_steep_slope_are_pulled_apart_in_their_order(lost):
    whole = [steep_bend(offset_px) for offset_px in (-14, -7, 0, 7 * lost + 7, 7 * lost + 14)]
    halves = [steep_bend(7 * rank, *span) for rank in range(1, lost + 1) for span in ((0, 130), (270, 400))]
    graph = take_first_proposals(site_of(graph_of(*whole, *halves)))
    assert len(graph.lines()) == 5 + lost and not crossings(graph) and not graph.marks
    for line in graph.lines():
        x, y = line.points.T
        assert np.ptp(x) == 400 and np.ptp(y - 14 * np.sin(x / 14)) < 6


def test_an_end_is_offered_the_line_that_strayed_into_its_track():
    strayed = [(0, 150), (197, 150), (205, 156), (400, 156)]
    lines = [
        [(0, 156), (192, 156)],
        strayed,
        [(210, 150), (400, 150)],
        *([(0, y), (400, y)] for y in (138, 144, 162, 168)),
    ]
    probability = centreline_mask((304, 400), [np.array(line, float) for line in lines], 2)
    probability[148:158, 188:214] = probability[148:158, 188:214] // 3 + 50  # the blur in which it lost its way
    site = Site(graph_of(*lines), Evidence(prediction_of_ridges(probability), 1, 2), shapely.box(0, 0, 400, 300))
    end = node_at((192, 156))
    next(offer for offer in propose(site, [end])[end] if offer.edit.action == "untangle").apply(site.graph)
    graph = take_first_proposals(site)
    assert len(graph.lines()) == 6 and all(line.points[0, 1] == line.points[-1, 1] for line in graph.lines())


def test_an_end_runs_on_to_the_edge_between_its_neighbours():
    lines = [wave(y, 0, 350 if y == 150 else 400) for y in range(126, 180, 8)]
    site, end = site_of(graph_of(*lines)), node_at(lines[3][-1])
    next(offer for offer in propose(site, [end])[end] if offer.edit.action == "extend").apply(site.graph)
    assert not inspector_of(site.graph, site.edge).faults and not site.loose_ends()
    assert (
        max(
            shapely.MultiLineString([wave(y) for y in range(126, 180, 8)]).distance(shapely.points(s.points)).max()
            for s in site.graph.stretches.values()
        )
        < 2
    )


def test_a_speck_stays_in_the_queue_since_it_may_be_all_that_is_left_of_a_contour():
    lines = [[(0, y), (400, y)] for y in (130, 140, 160, 170)] + [[(196, 150), (204, 150)]]
    site = site_of(graph_of(*lines))
    with as_scan(picture_of(lines)) as scan:
        assert not repair(site, scan)
    assert len(site.loose_ends()) == 2


def repairs_short_of_the_edge(strength, ahead):
    """The network sees the lines with `strength`, and the last few pixels of the middle one with `ahead`."""
    lines = [np.array([(0, y + 0.5), (394 if y == 150 else 400, y + 0.5)]) for y in range(102, 200, 12)]
    probability = strength * centreline_mask((304, 400), [line + [(0, 0), (9, 0)] for line in lines], 2)
    probability[146:155, 394:] *= ahead
    evidence = Evidence(prediction_of_ridges(probability.astype(np.uint8)), 1, 2)
    with as_scan(picture_of(lines)) as scan:
        return repair(Site(graph_of(*lines), evidence, shapely.box(0, 0, 400, 300)), scan)


def test_an_end_runs_out_by_itself_only_where_the_network_is_sure():
    (edit,) = repairs_short_of_the_edge(0.95, ahead=0.6)
    assert edit.action == "extend" and np.allclose(edit.drawn[0].points[-1], (400, 150.5), atol=0.5)
    assert not [edit for edit in repairs_short_of_the_edge(0.6, ahead=0) if edit.drawn]


def test_a_fold_through_a_slope_is_bridged_and_a_hilltop_stays():
    picture = picture_of([*SLOPE[:10], ring(200, 240, 14)])
    picture[:200, 196:204] = PAPER
    found = extracted(picture)
    assert len(found.graph.lines()) == 11 and not inspector_of(found.graph, found.edge).faults


def test_contours_that_run_into_a_village_truly_end_there():
    picture = picture_of(SLOPE)
    picture[96:212, 146:262] = PAPER
    for top, left in np.ndindex(4, 4):
        block = picture[98 + 29 * top :, 148 + 29 * left :][:25, :25]
        block[:], block[2:-2, 2:-2], block[2:8, 6:12] = 30, BROWN, 30
    found = extracted(picture)
    site = Site(found.graph, found.evidence, found.edge)
    assert found.evidence.at_stop(np.array([(204, 154), (60, 154)])).round().tolist() == [1, 0]
    assert not shapely.MultiLineString([line.points for line in found.graph.lines()]).intersects(
        shapely.box(170, 120, 238, 188)
    )
    assert {offers[0].edit.action for offers in propose(site, site.loose_ends()).values()} <= {"true_end"}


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
