from contextlib import suppress

import numpy as np
import pytest

from core.edits.edit import apply_edit
from core.edits.gesture import Gesture
from core.edits.tools import TOOLS
from core.problems import Refused
from tests.shapes import Outline, graph_of, inspector_of, ring, site_of

LINE = [(0, 100), (400, 100)]
BOX = [(100, 50), (200, 50), (200, 150), (100, 150)]


def use(graph, tool, *points, **options):
    edit = TOOLS[tool](site_of(graph), Gesture(np.array(points, float), 5, **options))
    apply_edit(graph, edit)
    return edit


def lengths(graph):
    return sorted(round(line.length_px, 1) for line in graph.lines())


def test_join():
    graph = graph_of([(0, 100), (190, 100)], [(210, 100), (400, 100)])
    use(graph, "join", (191, 102), (208, 99))
    assert lengths(graph) == [400]


def test_drawing_snaps_to_ends_and_closes_rings():
    graph = graph_of([(0, 100), (100, 100)])
    use(graph, "draw", (102, 101), (100, 200))
    use(graph, "draw", (200, 10), (230, 10), (230, 50), (201, 11))
    assert lengths(graph) == [120, 200]
    assert len(graph.free_ends()) == 2


def test_a_line_drawn_across_another_is_an_error_at_once():
    graph = graph_of(LINE)
    use(graph, "draw", (50, 50), (50, 150))
    assert inspector_of(graph).counts()["intersections"] == 1


def test_redraw():
    graph = graph_of(LINE)
    use(graph, "redraw", (100, 101), (140, 130), (180, 99))
    assert lengths(graph) == [420]


def test_redrawing_a_ring_replaces_the_shorter_way():
    graph = graph_of(ring(100, 100, 50))
    use(graph, "redraw", (143, 75), (143, 125))
    assert lengths(graph) == [pytest.approx(312, abs=1)]


def test_cut():
    graph = graph_of(LINE)
    use(graph, "cut", (100, 101))
    assert lengths(graph) == [98, 298]


def test_deleting_a_branch_leaves_one_whole_line():
    graph = graph_of(LINE, [(100, 100), (100, 130)])
    use(graph, "delete", (100, 120))
    assert lengths(graph) == [400]


def test_erase():
    graph = graph_of(LINE)
    use(graph, "erase", *BOX)
    assert lengths(graph) == [100, 200]


def test_kind():
    graph = graph_of(LINE)
    use(graph, "kind", (9, 100), kind="index")
    assert graph.lines()[0].kind == "index"


def test_an_area_clears_its_errors_until_it_is_clicked_away():
    graph = graph_of([(120, 100), (180, 100)])
    use(graph, "area", *BOX)
    assert not inspector_of(graph).faults
    use(graph, "area", (150, 60))
    assert len(inspector_of(graph).faults) == 2


@pytest.mark.parametrize("tool", ["join", "cut", "delete", "erase", "redraw", "kind", "true_end", "area"])
def test_a_click_on_nothing_is_refused(tool):
    with pytest.raises(Refused):
        use(graph_of(LINE), tool, (50, 250))


@pytest.mark.parametrize(
    ("tool", "points"), [("cut", [(99, 100)]), ("draw", [(0, 0), (50, 9)]), ("true_end", [(0, 100)])]
)
def test_an_edit_applied_twice_is_refused_and_changes_nothing(tool, points):
    graph = graph_of(LINE)
    edit = use(graph, tool, *points)
    before = Outline(graph)
    with pytest.raises(Refused):
        apply_edit(graph, edit)
    assert Outline(graph) == before


@pytest.mark.parametrize("seed", range(12))
def test_random_edits_recheck_locally_and_undo_exactly(seed):
    random = np.random.default_rng(seed)
    graph = graph_of(*random.uniform(0, 300, (5, 3, 2)))
    inspector, site, done = inspector_of(graph), site_of(graph), []
    for tool in random.choice(list(TOOLS), 30):
        vertices = np.concatenate([stretch.points for stretch in graph.stretches.values()] or [[[0, 0]]])
        with suppress(Refused):
            before = Outline(graph)
            edit = TOOLS[tool](site, Gesture(random.choice(vertices, 3) + random.normal(0, 3, (3, 2)), 9, "index"))
            inspector.recheck(apply_edit(graph, edit))
            done.append((edit, before))
        assert inspector.faults == inspector_of(graph).faults
    assert len(done) > 5
    for edit, before in reversed(done):
        apply_edit(graph, edit.opposite())
        assert Outline(graph) == before
