from dataclasses import replace

import numpy as np
import pytest

from core.repair.bridges import find_bridges
from core.repair.oracle import Oracle
from core.repair.practice import case_of
from core.topology.graph import ContourGraph
from tests.shapes import graph_of, site_of


def level(y, left=0, right=400):
    return [(left, y), (right, y)]


def oracle_of(*lines):
    """Each line has a height of its own."""
    stretches = graph_of(*lines).stretches.values()
    return Oracle(ContourGraph(replace(each, attributes={"elevation": rank}) for rank, each in enumerate(stretches)), 2)


@pytest.mark.parametrize(
    ("true_line", "is_right"),
    [(level(150), 1), (level(150, 0, 390), 0), ([(0, 150), (390, 150), (390, 300)], 0), (level(100), 0)],
    ids=["reaches the edge", "stops short", "turns away", "is elsewhere"],
)
def test_a_run_out_is_right_only_where_the_contour_reaches_the_edge(true_line, is_right):
    site = site_of(graph_of(level(150, 0, 390)))
    case = case_of(site, oracle_of(true_line), find_bridges(site, site.loose_ends()))
    assert np.allclose(case.run_outs.paths[0, [0, -1]], [(390, 150), (400, 150)])
    assert case.is_right_run_out.tolist() == [is_right]


@pytest.mark.parametrize(
    ("traced", "is_needless"),
    [
        (level(150, 100, 130), 0),
        (level(100), 1),
        ([(100, 150), (125, 150), (125, 170)], 1),
        ([(100, 150), (160, 150), (160, 290)], 0),
    ],
    ids=["on the contour", "off it", "a scrap half on it", "a long line that strays"],
)
def test_a_line_may_be_deleted_unless_a_long_stretch_of_contour_would_go(traced, is_needless):
    assert oracle_of(level(150)).needless_lines(graph_of(traced).lines()).tolist() == [is_needless]
