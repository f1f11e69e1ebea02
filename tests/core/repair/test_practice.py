import numpy as np
import shapely

from core.repair.practice import baffled_by_numbers
from core.repair.site import Site
from core.tracing.evidence import Evidence
from models.examples import centreline_mask
from models.prediction import NUMBER, prediction_of_ridges
from models.synthetic.chance import Dice
from tests.shapes import graph_of


def test_a_baffled_network_may_leave_a_gap_in_a_number_and_nowhere_else():
    lines = [np.array([(0.0, y), (200.0, y)]) for y in (30.5, 60.5, 90.5)]
    prediction = prediction_of_ridges(centreline_mask((120, 200), lines))
    prediction.details[25:35, 40:60, NUMBER] = 255
    traced = Site(graph_of(*lines), Evidence(prediction, 1, 2), shapely.box(0, 0, 200, 120))
    graphs = [baffled_by_numbers(traced, Dice(seed)).graph for seed in range(8)]
    assert {len(graph.lines()) for graph in graphs} == {3, 4}
    for graph in graphs:
        inner_ends = sorted(graph.positions(graph.free_ends()).tolist())[3:-3]
        assert not inner_ends or np.allclose(inner_ends, [(80, 60.5), (120, 60.5)], atol=3)
    assert traced.evidence.probability(np.array([100, 60.5])) > 0.9
