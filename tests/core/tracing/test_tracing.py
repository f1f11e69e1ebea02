import cv2
import numpy as np
import pytest
import shapely

from core.topology.graph import ContourGraph
from core.topology.parts import Stretch
from core.tracing.paper import trace_as_paper
from core.tracing.ridges import trace_ridges as trace_prediction
from core.tracing.skeleton import pixel_chains
from models.examples import centreline_mask
from models.prediction import COSINE, DIRECTION_UNIT, SINE, prediction_of_ridges
from tests.shapes import pixels, ring, wave


def trace_ridges(probability):
    return trace_prediction(prediction_of_ridges(probability))


def traced(lines, width_px=2):
    mask = centreline_mask((300, 400), [np.array(line, float) for line in lines], width_px)
    return cv2.GaussianBlur(mask, (0, 0), 0.4)


def test_two_junctions_a_pixel_apart_give_one_graph_in_all_eight_views():
    mask = pixels("""
        ...#.....
        ...#.....
        #########
        ....#....
        ....#....
    """)
    views = [np.rot90(side, turns) for side in (mask, mask.T) for turns in range(4)]
    graphs = [ContourGraph(map(Stretch, pixel_chains(view))) for view in views]
    assert {tuple(sorted(degree for _, degree in graph.network.degree)) for graph in graphs} == {(1, 1, 1, 1, 4)}


def test_a_line_that_splits_round_a_pinhole_is_one_line():
    mask = pixels("""
        ......................
        .........###..........
        ##########.###########
        .........###..........
        ......................
    """)
    assert len(trace_ridges(mask.astype(np.uint8) * 255)) == 1


def test_a_small_hilltop_is_one_closed_line():
    (line,) = trace_ridges(traced([ring(100, 100, 4)]))
    assert np.array_equal(line[0], line[-1])


def test_lines_are_smooth_centred_and_have_few_vertices():
    (line,) = trace_ridges(traced([wave(100.3)]))
    assert shapely.distance(shapely.LineString(wave(100.3)), shapely.points(line[1:-1])).max() < 0.4
    assert len(line) < 50


def test_a_weak_ridge_is_followed_only_between_strong_ones():
    probability = traced([[(20, 50), (380, 50)], [(20, 90), (380, 90)]]).astype(float)
    probability[:70, 180:220] *= 0.45
    probability[70:] *= 0.45
    (line,) = trace_ridges(probability.astype(np.uint8))
    assert np.ptp(line[:, 0]) > 350


def test_a_very_faint_ridge_closes_a_gap_and_a_blur_does_not():
    faint = traced([[(20, 50), (380, 50)]]).astype(float)
    blurred = faint.copy()
    faint[:, 180:220] *= 0.15
    blurred[30:70, 180:220] = 90
    assert [len(trace_ridges(probability.astype(np.uint8))) for probability in (faint, blurred)] == [1, 2]


def test_a_smear_across_the_flow_makes_no_rung():
    probability = traced([[(20, 50), (380, 50)], [(20, 62), (380, 62)]])
    probability[50:62, 199:202] = probability[50:62, 199:202].clip(min=170)
    prediction = prediction_of_ridges(probability)
    prediction.details[..., [COSINE, SINE]] = 2 * DIRECTION_UNIT, DIRECTION_UNIT
    assert len(trace_prediction(prediction)) == 2


def test_close_neighbours_are_not_welded():
    probability = cv2.GaussianBlur(traced([wave(y) for y in (100, 103.5, 107)]), (0, 0), 0.5)
    assert len(trace_ridges(probability)) == 3


def test_nothing_gives_no_lines():
    assert trace_ridges(np.zeros((64, 64), np.uint8)) == trace_as_paper(np.zeros((64, 64), np.uint8)) == []


def test_the_papers_method_drops_small_blobs_and_short_dangles():
    trunk, spur, branch, crumb = (
        [(0, 50), (400, 50)],
        [(100, 50), (100, 100)],
        [(300, 50), (300, 120)],
        ring(99, 199, 9),
    )
    lines = trace_as_paper(traced([trunk, spur, branch, crumb], 3))
    assert sum(shapely.LineString(line).length for line in lines) == pytest.approx(470, abs=6)
