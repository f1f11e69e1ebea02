import numpy as np
import pytest

from core.edits.edit import apply_edit
from core.edits.gesture import Gesture
from core.edits.tools import TOOLS
from core.problems import Refused
from core.relief.clues import Clues, PrintedNumber, Zone
from core.relief.heights import find_heights
from core.topology.graph import ContourGraph
from core.topology.parts import Mark, Stretch
from tests.shapes import graph_of, ring, site_of

YS = range(20, 300, 20)


def level(y, left=0, right=600):
    return np.array([(left, y), (right, y)], float)


def slope(*others, without=(), index=()):
    lines = [Stretch(level(y), "index" if y in index else "regular") for y in YS if y not in without]
    return ContourGraph(
        [*lines, *(other if isinstance(other, Stretch) else Stretch(np.array(other, float)) for other in others)]
    )


def label(y, value, x=300):
    return PrintedNumber(centre=(x, y), heading=(1, 0), length_px=24, height_px=10, readings={value: 0.97})


def labels(**options):
    return [label(y, y // 2, **options) for y in (20, 100, 200, 280)]


def solved(graph, marks=(), interval=None, **clues):
    return find_heights(graph.lines(), [*marks, *graph.marks], Clues(**clues), 2, interval)


def by_row(heights):
    return {round(line.points[0, 1]): height.value for line, height in heights.of_lines.items()}


def test_a_few_numbers_give_every_line_its_height_and_the_interval():
    heights = solved(slope(), numbers=labels())
    assert by_row(heights) == {y: y / 2 for y in YS}
    assert heights.intervals == [10] and not heights.notices
    assert sorted(height.source for height in heights.of_lines.values()) == ["inferred"] * 10 + ["read"] * 4
    assert {height.unit for height in heights.of_lines.values()} == {None}


def test_a_misread_number_is_outvoted():
    assert by_row(solved(slope(), numbers=[*labels(), label(160, 30)]))[160] == 80


@pytest.mark.parametrize("tick_y", [220, 240, 260])
@pytest.mark.parametrize(("shortest_y", "raggedness"), [(240, 1.3), (240, 1.5), (200, 1.5)])
def test_a_false_tick_and_the_tips_of_distant_lines_turn_no_slope_round(tick_y, shortest_y, raggedness):
    ragged = ContourGraph(Stretch(level(y, 0, 600 + 0.6 * abs(y - shortest_y) ** raggedness)) for y in YS)
    found = by_row(solved(ragged, numbers=labels()[:3], ticks=[((300, tick_y), (0, 1))]))
    assert len(found) >= 10 and found == {y: y / 2 for y in found}


def test_one_number_settles_nothing():
    heights = solved(slope(), numbers=[label(100, 50)])
    assert not heights.of_lines
    assert [notice.type for notice in heights.notices] == ["unlabelled"]


def test_a_number_between_the_lines_labels_none():
    beside = [label(y + 10, 990) for y in YS]
    assert by_row(solved(slope(), numbers=labels() + beside)) == {y: y / 2 for y in YS}


def test_decimals():
    numbers = [label(y, y / 8) for y in (20, 100, 200, 280)]
    assert by_row(solved(slope(), numbers=numbers))[60] == 7.5


def test_gaps_do_not_matter():
    graph = slope(level(140, 0, 280), level(140, 320, 600), without=[140])
    heights = solved(graph, numbers=labels())
    assert [height.value for line, height in heights.of_lines.items() if line.points[0, 1] == 140] == [70, 70]


def test_an_intermediate_lies_between_and_a_form_line_takes_none():
    graph = slope(Stretch(level(130, 100, 300), "intermediate"), Stretch(level(170, 100, 300), "form"))
    found = by_row(solved(graph, numbers=labels()))
    assert found[130] == 65 and 170 not in found


@pytest.mark.parametrize(
    ("evidence", "expected"),
    [
        ({}, None),
        ({"ticks": [((300 + 8 * x, 150 + 8 * y), (-x, -y)) for x, y in [(1, 0), (0, 1), (-1, 0)]]}, 70),
        ({"marks": [Mark.at((300, 150), "spot", 83)]}, 80),
    ],
    ids=["hill or pit", "ticks point into it", "a spot height"],
)
def test_a_lone_ring_needs_evidence(evidence, expected):
    assert by_row(solved(slope(ring(300, 150, 8)), numbers=labels(), **evidence)).get(150) == expected


def test_one_entered_height_and_a_tick_do_with_a_given_interval():
    ticks = [((x, 100), (0, 1)) for x in (100, 300, 500)]
    found = solved(slope(), [Mark.at((50, 100), "height", 500)], interval=25, ticks=ticks)
    assert (by_row(found)[60], by_row(found)[140]) == (550, 450)


def test_two_heights_on_one_line_give_none_and_a_notice():
    marks = [Mark.at((50, 140), "height", 70), Mark.at((550, 140), "height", 80)]
    heights = solved(slope(), marks, numbers=labels())
    assert 140 not in by_row(heights)
    assert "two_heights" in [notice.type for notice in heights.notices]


def test_a_wrong_join_is_queued_where_it_is_and_can_be_passed():
    stepped = [(0, 140), (290, 140), (310, 160), (600, 160)]
    graph = slope(stepped, level(160, 0, 285), level(140, 315, 600), without=[140, 160])
    heights = solved(graph, numbers=labels())
    wrong = [notice for notice in heights.notices if notice.type == "contradiction"]
    assert wrong and all(abs(notice.point[0] - 300) < 40 for notice in wrong)
    assert all(len(line.points) == 2 for line in heights.of_lines)
    passed = solved(graph, [Mark.at(notice.point, "passed") for notice in wrong], numbers=labels())
    assert "contradiction" not in [notice.type for notice in passed.notices]


def test_a_spiral_is_queued_with_no_numbers_at_all():
    turns = np.linspace(0, 8 * np.pi, 400)
    spiral = 200 + (20 + 2.5 * turns)[:, None] * np.column_stack([np.cos(turns), np.sin(turns)])
    assert "spiral" in [notice.type for notice in solved(graph_of(spiral)).notices]


def test_a_sheet_index_gives_each_part_its_interval():
    graph = ContourGraph(Stretch(level(y, left, left + 280)) for y in YS for left in (0, 320))
    zones = [Zone(outline=[(x, 0), (x + 300, 0), (x + 300, 300), (x, 300)]) for x in (0, 300)]
    numbers = labels(x=100) + [label(y, y, 500) for y in (20, 100, 200, 280)]
    assert solved(graph, numbers=numbers, zones=zones).intervals == [10, 20]


def test_no_lines_and_one_line():
    assert not solved(graph_of(), numbers=labels()).of_lines
    assert by_row(solved(graph_of(level(5)), [Mark.at((9, 5), "height", 3.3)])) == {5: 3.3}


def test_dragging_numbers_each_line_and_typing_again_replaces():
    graph = slope()

    def use(tool, points, value, step=None):
        apply_edit(graph, TOOLS[tool](site_of(graph, 600), Gesture(np.array(points, float), 3, value=value, step=step)))

    use("slope", [(50, 90), (50, 150)], 500, -5)
    assert (by_row(solved(graph))[100], by_row(solved(graph))[200]) == (500, 475)
    use("height", [(400, 101)], 7)
    assert sorted(mark.value for mark in graph.marks) == [7, 490, 495]
    with pytest.raises(Refused, match="each line once"):
        use("slope", [(50, 90), (60, 110), (70, 90)], 500, 5)
