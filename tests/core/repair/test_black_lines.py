import numpy as np
import pytest
import shapely

from core.edits.edit import apply_edit
from core.generated import as_scan
from core.repair.automatic import repair
from core.repair.black_lines import black_lines
from core.repair.site import Site
from core.tracing.colours import colours_at
from core.tracing.evidence import Evidence
from models.examples import centreline_mask
from models.prediction import prediction_of_ridges
from tests.shapes import PAPER, Outline, graph_of, picture_of, wave

SHAPE_PX = (400, 400)
SEPIA, BLACK, FADED, BLUE, WOOD = (140, 110, 85), (95, 93, 88), (150, 147, 139), (40, 110, 210), (170, 225, 150)
BUNDLE = [wave(y) for y in range(20, 120, 12)]
GRID = [np.array([(x, 0), (x, 400)]) for x in (30, 60, 340, 370)]
LONE, IN_BUNDLE = wave(300, 100, 300), wave(62, 100, 300)


def printed(*plates, tint=PAPER):
    picture = np.zeros((*SHAPE_PX, 3)) + PAPER
    picture[250:, 70:330] = tint
    for ink, lines in plates:
        picture *= 1 + centreline_mask(SHAPE_PX, lines, 2.4)[..., None] / 255 * (ink / PAPER - 1)
    return (picture + np.random.default_rng(0).normal(0, 1, picture.shape)).clip(0, 255).astype(np.uint8)


def traced(suspect):
    probability = centreline_mask(SHAPE_PX, [*BUNDLE, suspect], 2).astype(np.uint8)
    evidence = Evidence(prediction_of_ridges(probability), 1, 2.4)
    return Site(graph_of(*BUNDLE, suspect), evidence, shapely.box(0, 0, *SHAPE_PX))


def test_a_lone_black_line_goes_in_one_edit_that_can_be_reverted():
    site = traced(LONE)
    before = Outline(site.graph)
    with as_scan(printed((SEPIA, BUNDLE), (BLACK, [*GRID, LONE]))) as scan:
        (edit,) = repair(site, scan)
    assert edit.action == "delete" and len(site.graph.lines()) == len(BUNDLE)
    apply_edit(site.graph, edit.opposite())
    assert Outline(site.graph) == before


@pytest.mark.parametrize(
    ("suspect", "picture"),
    [
        pytest.param(LONE, printed((SEPIA, [*BUNDLE, LONE]), (BLACK, GRID)), id="in the contours' ink"),
        pytest.param(LONE, printed((BLACK, [*BUNDLE, *GRID, LONE])), id="on a sheet all in black"),
        pytest.param(LONE, printed((SEPIA, BUNDLE), (BLUE, [*GRID, LONE])), id="blue, as on a glacier"),
        pytest.param(LONE, printed((SEPIA, BUNDLE), (BLACK, [*GRID, LONE]), tint=WOOD), id="on a tint"),
        pytest.param(LONE, printed((SEPIA, BUNDLE), (FADED, [*GRID, LONE])), id="faded to grey"),
        pytest.param(LONE, printed((SEPIA, BUNDLE), (BLACK, [LONE])), id="with no other ink to compare"),
        pytest.param(
            LONE,
            printed((SEPIA, [*BUNDLE, wave(300, 100, 200)]), (BLACK, [*GRID, wave(300, 200, 300)])),
            id="half under a road",
        ),
        pytest.param(IN_BUNDLE, printed((SEPIA, BUNDLE), (BLACK, [*GRID, IN_BUNDLE])), id="among other contours"),
    ],
)
def test_a_line_that_may_be_a_contour_stays(suspect, picture):
    with as_scan(picture) as scan:
        assert not black_lines(traced(suspect), scan)


def test_colours_are_read_from_every_strip_of_a_tall_scan():
    rows = [10.5, 1023.5, 2100.5]
    with as_scan(picture_of([[(0, y), (40, y)] for y in rows], width=40, height=2200)) as scan:
        inked, bare = colours_at(scan, 2.4, np.array([(20, y) for y in rows]), np.array([(20, 1500), (40, 2200)]))
    assert np.allclose(inked.hue, inked.hue[0]) and inked.hue[0, 0] > 0.5
    assert not bare.hue.round(3).any()
