import shutil
import subprocess
from xml.etree import ElementTree

import geopandas as gpd
import numpy as np
import pyogrio
import pytest

from core.export.formats import Output
from core.export.sheets import export_sheet
from core.lines.reader import read_line_layer
from core.problems import Problem
from tests.shapes import UTM, Outline, graph_of, read_layer, wave, write_lines

LINES = [wave(100), wave(150), [(100, 250), (140, 250)]]
NO_DATUM = "+proj=utm +zone=33 +ellps=bessel"


@pytest.fixture
def sheet(add_lines):
    return add_lines(LINES, elevation=[100, 112.5, None], kind=["index", "regular", "form"], note=["Říp", "=1+1", None])


@pytest.mark.parametrize("suffix", [".gpkg", ".SHP", ".geojson", ".dxf"])
def test_each_format_reads_back_the_same(sheet, tmp_path, suffix):
    export_sheet(sheet, path := tmp_path / f"out{suffix}")
    graph = read_line_layer(path).graph(UTM)
    assert Outline(graph) == Outline(graph_of(*LINES))
    assert [line.attributes.get("elevation") for line in graph.lines()] == [100, 112.5, None]
    if suffix != ".dxf":
        assert [(line.kind, line.attributes.get("note")) for line in graph.lines()][0] == ("index", "Říp")


def test_another_crs(sheet, tmp_path):
    export_sheet(sheet, tmp_path / "out.gpkg", Output("4326"))
    table = gpd.read_file(tmp_path / "out.gpkg", layer="contours")
    assert table.crs.to_epsg() == 4326
    assert np.allclose(table.to_crs(32633).geometry[2].coords, UTM.to_map(np.array(LINES[2])), rtol=0, atol=1e-3)


def test_a_ballpark_shift_must_be_asked_for(sheet, tmp_path):
    with pytest.raises(Problem, match="No exact conversion"):
        export_sheet(sheet, tmp_path / "out.gpkg", Output(NO_DATUM))
    assert not (tmp_path / "out.gpkg").exists()
    export_sheet(sheet, tmp_path / "out.gpkg", Output(NO_DATUM, allow_ballpark=True))
    assert len(read_layer(tmp_path / "out.gpkg")) == 3


def test_an_input_is_never_replaced(sheet, tmp_path):
    before = (source := tmp_path / "sheet.lines.gpkg").read_bytes()
    with pytest.raises(Problem, match="one of the inputs"):
        export_sheet(sheet, source)
    assert source.read_bytes() == before


def test_an_old_file_leaves_no_layers_and_no_errors_is_an_empty_point_layer(add_lines, tmp_path):
    write_lines(tmp_path / "old.gpkg", LINES).rename(tmp_path / "out.gpkg")
    export_sheet(add_lines(LINES[:2]), tmp_path / "out.gpkg")
    layers = dict(pyogrio.list_layers(tmp_path / "out.gpkg").tolist())
    assert "old" not in layers and layers["errors"] == "Point"
    assert read_layer(tmp_path / "out.gpkg", "errors").empty


def test_the_geopackage_has_a_default_style_for_each_kind(sheet, tmp_path):
    export_sheet(sheet, tmp_path / "out.gpkg")
    (style,) = pyogrio.read_dataframe(tmp_path / "out.gpkg", "layer_styles").itertuples()
    assert (style.f_table_name, style.f_geometry_column, style.useAsDefault) == ("contours", "geom", True)
    kinds = {category.get("value") for category in ElementTree.fromstring(style.styleQML).iter("category")}
    assert kinds == {"index", "regular", "intermediate", "form"}


def test_the_geopackage_passes_gdals_validator(sheet, tmp_path):
    validator = [shutil.which("python3", path="/usr/bin") or "python3", "-m", "osgeo_utils.samples.validate_gpkg"]
    if subprocess.run([*validator[:1], "-c", "import osgeo_utils"], capture_output=True).returncode:
        pytest.skip("GDAL's Python utilities (python3-gdal) are not installed.")
    export_sheet(sheet, tmp_path / "out.gpkg")
    result = subprocess.run([*validator, "--extra", "--warning-as-error", tmp_path / "out.gpkg"], capture_output=True)
    assert result.returncode == 0, result.stdout + result.stderr
