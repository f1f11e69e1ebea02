import json
import shutil

import geopandas as gpd
import pytest
import shapely

from core.lines.check import check_lines
from core.lines.fields import attribute_rows
from core.lines.reader import read_line_layer, read_truth
from core.problems import Problem
from core.scans.reader import open_scan
from core.settings import Settings
from tests.shapes import UTM, Outline, graph_of, wave, write_lines, write_scan

LINES = [wave(50), wave(100)]


def lines_in(path):
    return read_line_layer(path).graph(UTM).lines()


@pytest.mark.parametrize(
    ("name", "values"),
    [("ELEV", [100, 112.5]), ("Contour", ["100", " 112,5 "]), ("level", [100.0, 112.5]), ("Height_m", [100, 112.5])],
)
def test_heights_in_a_field_of_any_usual_name(tmp_path, name, values):
    path = write_lines(tmp_path / "a.shp", LINES, **{name: values, "owner": ["a", "b"]})
    assert [(line.attributes["elevation"], line.attributes["owner"]) for line in lines_in(path)] == [
        (100, "a"),
        (112.5, "b"),
    ]


def test_an_ambiguous_height_is_named(tmp_path):
    with pytest.raises(Problem, match="'1,250' in its field elev"):
        lines_in(write_lines(tmp_path / "a.gpkg", LINES, elev=["1,250", "5"]))


def test_multi_part_null_and_3d_in_another_crs(tmp_path):
    parts = shapely.force_3d(shapely.MultiLineString([UTM.to_map(line) for line in LINES]), 70)
    gpd.GeoDataFrame(geometry=[None, parts], crs=32633).to_crs(4326).to_file(tmp_path / "a.GEOJSON", driver="GeoJSON")
    graph = read_line_layer(tmp_path / "a.GEOJSON").graph(UTM)
    assert Outline(graph) == Outline(graph_of(*LINES))
    assert [line.attributes for line in graph.lines()] == [{"elevation": 70}] * 2


def test_a_shapefile_zipped_in_a_folder(tmp_path):
    (tmp_path / "pack" / "inner").mkdir(parents=True)
    write_lines(tmp_path / "pack" / "inner" / "Říp.shp", LINES)
    shutil.make_archive(tmp_path / "a", "zip", tmp_path / "pack")
    assert len(lines_in(tmp_path / "a.zip")) == 2


def test_truth_somewhere_else_is_refused_with_the_reason(tmp_path):
    truth = write_lines(tmp_path / "far.gpkg", [line + 9000 for line in LINES])
    with (
        open_scan(write_scan(tmp_path / "a.tif", LINES)) as scan,
        pytest.raises(Problem, match="far.gpkg does not overlap"),
    ):
        read_truth(truth, scan)


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".dxf", ".geojson", ".zip", ".vrt"])
@pytest.mark.parametrize("start", ["", "999\n"])
def test_a_layer_cannot_point_at_other_files(tmp_path, suffix, start):
    secret = write_lines(tmp_path / "secret.gpkg", LINES)
    layer = f'<OGRVRTLayer name="secret"><SrcDataSource>{secret}</SrcDataSource></OGRVRTLayer>'
    (path := tmp_path / f"a{suffix}").write_text(f"{start}<OGRVRTDataSource>{layer}</OGRVRTDataSource>")
    with pytest.raises(Problem, match=f"a{suffix} "):
        lines_in(path)


def test_a_linked_crs_is_not_followed(tmp_path):
    crs = {"Type": "link", "properties": {"href": (tmp_path / "crs.wkt").as_uri()}}
    (tmp_path / "a.json").write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": []}))
    with pytest.raises(Problem, match="links are not followed"):
        lines_in(tmp_path / "a.json")


@pytest.mark.parametrize(
    "name",
    [
        "west_philadelphia_hand_digitized.shp",
        "czech_krovak_lidar.shp",
        "australia_10m_interval.shp",
        "czech_segments_3d.dxf",
    ],
)
def test_other_peoples_layers(shared, name):
    path = shared / "data" / "lines" / name
    assert check_lines(path, None, None, Settings()).figures["errors"] > 0
    assert len({row.get("elevation") for row in attribute_rows(path, read_line_layer(path).lines)}) > 3
