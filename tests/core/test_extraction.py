import numpy as np
import pytest
import shapely
from rasterio import Affine

from core.export.batch import ExtractToFile
from core.extraction import ModelFile, extract, load_predictor
from core.generated import as_scan
from core.scans.georeference import Georeference
from core.settings import Settings
from core.topology.scores import score
from models.prediction import SHIPPED_WEIGHTS
from models.synthetic.chance import Dice
from models.synthetic.damage import add_noise
from tests.shapes import UTM, graph_of, picture_of, read_layer, wave, write_scan

SLOPE = [wave(y) for y in range(30, 290, 20)]


def extracted(picture, **settings):
    with as_scan(picture) as scan:
        return extract(scan, load_predictor(SHIPPED_WEIGHTS, "cpu"), Settings(**settings))


def agreement(graph, lines):
    scores = score(graph, graph_of(*lines))
    return min(scores["completeness"], scores["correctness"])


def test_each_contour_becomes_one_line():
    graph = extracted(picture_of(SLOPE)).graph
    assert len(graph.lines()) == len(SLOPE)
    assert agreement(graph, SLOPE) > 0.99


def test_blank_paper_gives_no_lines():
    assert not extracted(picture_of([])).graph.stretches


def test_a_scan_smaller_than_a_tile_stride_works():
    assert not extracted(picture_of([], 5, 3)).graph.stretches


def test_noise_does_little_harm():
    assert agreement(extracted(add_noise(Dice(1), picture_of(SLOPE), 0.05)).graph, SLOPE) > 0.97


def test_a_fine_scan_is_reduced():
    lines = [line * 3 for line in SLOPE]
    extraction = extracted(picture_of(lines, 1200, 900, stroke_px=7.5))
    assert extraction.evidence.scale <= 0.5
    assert agreement(extraction.graph, lines) > 0.98


def test_tiles_leave_no_seams(monkeypatch):
    monkeypatch.setattr(load_predictor(SHIPPED_WEIGHTS, "cpu"), "tile_px", 128)
    assert len(extracted(picture_of(SLOPE), repair=False).graph.lines()) == len(SLOPE)


def test_a_collar_gives_no_lines():
    picture = np.pad(picture_of(SLOPE), ((120, 120), (120, 120), (0, 0)), constant_values=245)
    picture[[119, 120, 419, 420], 119:521] = picture[119:421, [119, 120, 519, 520]] = 30
    picture[450:500, 200:290] = picture_of(SLOPE)[20:70, :90]  # the legend's sample
    extraction = extracted(picture)
    assert extraction.edge.bounds == pytest.approx((120, 120, 520, 420), abs=2)
    assert agreement(extraction.graph, [line + 120 for line in SLOPE]) > 0.98


def test_a_given_neatline_clips_the_lines():
    graph = extracted(picture_of(SLOPE), neatline=[(0, 0), (200, 0), (200, 300), (0, 300)]).graph
    assert max(stretch.bounds[2] for stretch in graph.stretches.values()) == pytest.approx(200)


@pytest.mark.parametrize(
    "georeference",
    [UTM, Georeference(), Georeference.of(UTM.transform @ Affine.rotation(30) @ Affine.scale(1, 2), UTM.crs_wkt)],
    ids=["north up", "none", "rotated with oblong pixels"],
)
def test_the_export_lies_on_the_ink(tmp_path, georeference):
    scan, out = write_scan(tmp_path / "a.tif", SLOPE, georeference=georeference), tmp_path / "a.gpkg"
    work = ExtractToFile(scan, out, ModelFile.read(SHIPPED_WEIGHTS), Settings())
    work.store(work.compute())
    table = read_layer(out, georeference=georeference)
    offsets_px = shapely.distance(shapely.MultiLineString(SLOPE), shapely.points(table.get_coordinates()))
    assert np.median(offsets_px) < 0.25
    assert table.crs == georeference.crs_wkt
