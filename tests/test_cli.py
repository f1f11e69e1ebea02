import json
import subprocess
import sys

import geopandas as gpd
import pyogrio
import rasterio

from tests.shapes import read_layer, slope_with_gap, wave, write_lines, write_scan

SLOPE = [wave(y) for y in range(30, 290, 20)]


def assert_one_sentence(result, *words):
    assert result.returncode != 0
    assert len(result.stderr.strip().splitlines()) == 1, result.stderr
    assert all(word in result.stderr for word in words), result.stderr


def test_help_loads_nothing_heavy():
    probe = "import sys, cli; print({'numpy', 'torch', 'streamlit'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"


def test_the_app_loads_no_torch():
    probe = "import sys, app; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "False"


def test_extract_writes_the_layers_and_the_rasters(contourdesk, tmp_path):
    scan, out = write_scan(tmp_path / "a.tif", SLOPE), tmp_path / "out" / "a.gpkg"
    assert contourdesk("extract", scan, "--out", out, "--mask", "--probability").returncode == 0
    assert {"contours", "errors", "marks", "edits"} <= set(pyogrio.list_layers(out)[:, 0])
    assert len(read_layer(out)) == len(SLOPE)
    with rasterio.open(out.with_suffix(".mask.tif")) as mask, rasterio.open(scan) as source:
        assert mask.read().max() == 1
        assert (mask.crs, mask.bounds.left, mask.bounds.top) == (source.crs, source.bounds.left, source.bounds.top)


def test_one_bad_file_does_not_stop_a_batch(contourdesk, tmp_path):
    folder = tmp_path / "scans"
    folder.mkdir()
    (folder / "A broken.tif").write_text("not a picture")
    write_scan(folder / "Říp 1.TIF", SLOPE)
    write_scan(folder / "Říp 1.tiff", SLOPE[:5])
    result = contourdesk("extract", folder, "--out", tmp_path / "out")
    assert result.returncode == 1 and "A broken.tif is not a picture" in result.stderr
    assert "Traceback" not in result.stderr
    written = sorted(tmp_path.glob("out/*.gpkg"), key=lambda path: path.stem)
    assert [(path.stem, len(read_layer(path))) for path in written] == [("Říp 1", 13), ("Říp 1-2", 5)]


def test_add_and_export(contourdesk, tmp_path):
    lines = write_lines(tmp_path / "lines.shp", slope_with_gap(), surveyor=list("abcdefghii"))
    added = contourdesk("add", write_scan(tmp_path / "Hill.tif", slope_with_gap()), "--lines", lines)
    assert "Added Hill: 2 errors" in added.stdout
    assert contourdesk("export", "hill", "--out", tmp_path / "hill.gpkg").returncode == 0
    assert sorted(read_layer(tmp_path / "hill.gpkg")["surveyor"]) == list("abcdefghii")
    assert_one_sentence(contourdesk("export", "dale", "--out", tmp_path / "dale.gpkg"), "dale")


def test_check_counts_and_only_strict_fails(contourdesk, tmp_path):
    scan, lines = write_scan(tmp_path / "a.tif", SLOPE), write_lines(tmp_path / "a.gpkg", slope_with_gap())
    result = contourdesk("check", lines, "--scan", scan, "--json", "--out", tmp_path / "errors.gpkg")
    assert (result.returncode, json.loads(result.stdout)) == (0, {"errors": 2, "intersections": 0, "dangles": 2})
    assert len(gpd.read_file(tmp_path / "errors.gpkg", layer="errors")) == 2
    bare = contourdesk("check", lines, "--json", "--strict")
    assert (bare.returncode, json.loads(bare.stdout)["dangles"]) == (1, 20)
    assert "no edge" in bare.stderr
    assert_one_sentence(contourdesk("check", lines, "--out", lines), "a.gpkg", "inputs")


def test_train_on_a_pair_gives_a_model_that_extracts(contourdesk, tmp_path):
    scan, truth = write_scan(tmp_path / "a.tif", SLOPE), write_lines(tmp_path / "a.gpkg", SLOPE)
    model = tmp_path / "mine.safetensors"
    trained = contourdesk("train", "--pair", scan, truth, "--minutes", 0.03, "--out", model)
    assert trained.returncode == 0, trained.stderr
    assert contourdesk("extract", scan, "--model", model, "--out", tmp_path / "b.gpkg").returncode == 0
    assert len(read_layer(tmp_path / "b.gpkg")) == len(SLOPE)


def test_mistakes_get_one_sentence_and_write_nothing(contourdesk, tmp_path):
    scan, out = write_scan(tmp_path / "a.tif", SLOPE), tmp_path / "out.gpkg"
    assert_one_sentence(contourdesk("extract", tmp_path / "missing.tif", "--out", out), "missing.tif")
    assert_one_sentence(contourdesk("extract", scan, "--model", scan, "--out", out), "not a Contour Desk model")
    assert_one_sentence(contourdesk("train", "--out", tmp_path / "m.safetensors"), "no labels")
    assert {path.name for path in tmp_path.iterdir()} == {"a.tif", "workspace"}


def test_check_counts_as_the_reference_scorer_does(contourdesk, shared, tmp_path):
    scan, out = shared / "data" / "drawn" / "staff25k.tif", tmp_path / "out.gpkg"
    contourdesk("extract", scan, "--vectorizer", "paper", "--out", out)
    ours = contourdesk("check", out, "--scan", scan, "--truth", scan.with_suffix(".truth.gpkg"), "--json").stdout
    theirs = subprocess.check_output([sys.executable, shared / "tools" / "judge.py", out, scan])
    for count in ("errors", "intersections", "dangles", "wrong_joins"):
        assert json.loads(ours)[count] == json.loads(theirs)[count]
