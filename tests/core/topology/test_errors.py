import numpy as np
import pytest
import shapely

from core.topology.parts import Mark
from core.topology.scores import score
from tests.shapes import graph_of, inspector_of, ring


def counts(*lines, **options):
    return tuple(inspector_of(graph_of(*lines), **options).counts().values())


@pytest.mark.parametrize(
    ("lines", "errors_intersections_dangles"),
    [
        pytest.param([ring(50, 50, 5)], (0, 0, 0), id="hilltop"),
        pytest.param([[(0, 0), (100, 0)]], (2, 0, 2), id="line"),
        pytest.param([[(0, 0), (100, 0)], [(108, 0), (200, 0)]], (3, 0, 4), id="both ends of a short gap"),
        pytest.param([[(0, 50), (100, 50)], [(50, 0), (50, 100)]], (5, 1, 4), id="crossing"),
        pytest.param([[(0, 0), (100, 30)], [(50, 15), (50, 100)]], (4, 1, 3), id="end on a line, no vertex"),
        pytest.param([[(0, 0), (100, 100), (100, 0), (0, 100)]], (3, 1, 2), id="line across itself"),
        pytest.param([[(0, 0), (100, 0)], [(40, 0), (200, 0)]], (4, 2, 2), id="overlap"),
        pytest.param([ring(50, 50, 30), ring(50, 50, 30)], None, id="ring twice"),
    ],
)
def test_counts(lines, errors_intersections_dangles):
    found = counts(*lines)
    assert found == errors_intersections_dangles if errors_intersections_dangles else found[1] > 0


def test_a_chain_of_close_faults_is_one_error():
    assert counts(*([(x, 0), (x, 100)] for x in (0, 9, 18, 27))) == (2, 0, 8)


def test_ends_a_nanometre_apart_are_joined():
    y = -1_111_515
    assert counts([(0, y), (50, y)], [(50, y + 1e-9), (100, y)]) == (2, 0, 2)


def test_nothing_counts_in_the_border():
    assert counts([(24, 100), (174, 100)], edge=shapely.box(0, 0, 200, 200)) == (1, 0, 1)


def test_the_truth_excuses_ends_within_fifteen_metres():
    assert counts([(0, 0), (100, 0)], truth_ends=np.array([[14.0, 0], [116, 0]])) == (1, 0, 1)


def test_a_mark_excuses_only_its_own_end():
    graph = graph_of([(0, 0), (100, 0)], [(0, 3), (100, 3)])
    graph.marks.add(Mark.true_end(np.array([0.0, 0])))
    assert inspector_of(graph).counts()["dangles"] == 3


@pytest.mark.parametrize("seed", range(5))
def test_flips_and_quarter_turns_keep_the_counts(seed):
    lines = np.random.default_rng(seed).uniform(0, 200, (8, 4, 2))
    views = [lines[..., ::order] * (x, y) for order in (1, -1) for x in (1, -1) for y in (1, -1)]
    assert len({counts(*view) for view in views}) == 1


def test_scores_show_a_wrong_join_and_a_missed_line():
    truth = graph_of([(0, 0), (200, 0)], [(0, 10), (200, 10)])
    for elevation, stretch in enumerate(truth.stretches.values()):
        stretch.attributes["elevation"] = elevation
    scores = score(graph_of([(0, 0), (100, 0), (100, 10), (200, 10)]), truth)
    assert scores["wrong_joins"] == 1
    assert scores["completeness"] == pytest.approx(0.515, abs=0.01)
    assert scores["correctness"] == pytest.approx(0.98, abs=0.01)
