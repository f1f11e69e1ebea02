import numpy as np
import pytest

from core.repair.company import company_features
from core.repair.ends import describe_ends
from core.topology.parts import node_at
from tests.shapes import graph_of, site_of

YS = (140, 148, 156)
# Columns: what the nearest neighbours on either side say, and the stranded ends felt within the widest reach.
NEAREST_ALLIES, STRANDED = slice(1, 3), 19


def company_of(logits_by_rows):
    """A bundle cut right across, and bridges from a row on the left to a row on the right."""
    site = site_of(graph_of(*([(left, y), (left + 190, y)] for left in (0, 210) for y in YS)))
    ends = describe_ends(site, [node_at((x, y)) for x in (190, 210) for y in YS])
    pairs = np.array(list(logits_by_rows)) + (0, len(YS))
    paths = np.linspace(*ends.points[pairs.T], 13, axis=1)
    return company_features(ends, pairs, paths, np.array(list(logits_by_rows.values())), site.stroke_px)[:, 0]


@pytest.mark.parametrize(("logit", "support"), [(9, 1), (0, 0.5), (-9, 0)])
def test_a_bridge_is_supported_as_far_as_its_neighbours_bridges_are_believed(logit, support):
    middle = company_of({(1, 1): 0, (0, 0): logit, (2, 2): logit})[0]
    assert middle[NEAREST_ALLIES] == pytest.approx([support, support], abs=0.001)


def test_pairing_off_by_one_strands_ends_and_pairing_in_order_does_not():
    in_order, shifted = company_of({(0, 0): 9, (1, 1): 9, (2, 2): 9}), company_of({(0, 1): 9, (1, 2): 9})
    assert np.exp(in_order[:, STRANDED]).max() < 0.02 and np.exp(shifted[:, STRANDED]).min() > 1
