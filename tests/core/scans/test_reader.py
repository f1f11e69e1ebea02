import numpy as np
import pytest
import rasterio
from PIL import Image
from pyproj import CRS
from rasterio import Affine
from rasterio.control import GroundControlPoint

from core.problems import Problem
from core.scans.georeference import Georeference
from core.scans.reader import find_scans, open_scan
from tests.shapes import UTM, picture_of, wave, write_scan

PICTURE = picture_of([wave(20), wave(40)], 96, 64)
BLACK_AND_WHITE = np.where(PICTURE[..., 2:] < 128, 0, 255).repeat(3, axis=2).astype(np.uint8)
CORNERS = np.array([(0, 0), (96, 0), (96, 64), (0, 64)])


def pixels_of(path):
    with open_scan(path) as scan:
        return scan.read(0, 0, scan.width, scan.height)


def place_of(path, crs=None):
    with open_scan(path, crs) as scan:
        return scan.georeference


def write(path, image, driver="GTiff", **profile):
    bands = np.moveaxis(image, 2, 0)
    with rasterio.open(path, "w", driver, 96, 64, len(bands), dtype=image.dtype, **profile) as file:
        file.write(bands)
    return path


def assert_is_utm(georeference):
    assert georeference.to_map(CORNERS) == pytest.approx(UTM.to_map(CORNERS), abs=0.05)
    assert CRS(georeference.crs_wkt).to_epsg(20) == 32633


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK"])
def test_every_colour_form_gives_the_same_picture(tmp_path, mode):
    Image.fromarray(BLACK_AND_WHITE).convert(mode).save(tmp_path / "a.tif")
    assert np.array_equal(pixels_of(tmp_path / "a.tif"), BLACK_AND_WHITE)


@pytest.mark.parametrize(
    ("name", "image", "profile"),
    [
        ("deep.tif", PICTURE.astype(np.uint16) * 257, {}),
        ("float.tif", PICTURE / np.float32(255), {}),
        ("Říp 1.JP2", PICTURE, {"driver": "JP2OpenJPEG", "reversible": True, "quality": 100}),
        ("a.png", PICTURE, {"driver": "PNG"}),
    ],
)
def test_colours_survive(tmp_path, name, image, profile):
    assert np.array_equal(pixels_of(write(tmp_path / name, image, **profile)), PICTURE)
    assert find_scans([tmp_path]) == [tmp_path / name]


def test_a_palette_and_white_is_zero(tmp_path):
    Image.fromarray(PICTURE).quantize(256).save(tmp_path / "a.png")
    assert np.array_equal(pixels_of(tmp_path / "a.png"), PICTURE)
    write(tmp_path / "b.tif", (BLACK_AND_WHITE[..., :1] == 0).astype(np.uint8), nbits=1, photometric="miniswhite")
    assert np.array_equal(pixels_of(tmp_path / "b.tif"), BLACK_AND_WHITE)


def test_nodata_0_punches_no_holes_in_black_ink(tmp_path):
    with open_scan(write(tmp_path / "a.tif", BLACK_AND_WHITE, nodata=0)) as scan:
        assert np.array_equal(scan.read(0, 0, 96, 64), BLACK_AND_WHITE)
        assert scan.opaque((64, 96)).all()


def test_a_plain_picture_lies_as_in_qgis_and_takes_no_crs(tmp_path):
    path = write(tmp_path / "a.png", PICTURE, "PNG")
    assert place_of(path).to_map(np.array([3, 4])).tolist() == [3, -4]
    with pytest.raises(Problem, match="no coordinates"):
        place_of(path, "EPSG:32633")


@pytest.mark.parametrize(
    "text", ["1\n0\n0\n-1\n500000.5\n4999999.5\n", "1,0\r\n0\r\n\r\n0\r\n-1,0\r\n500000,5\r\n4999999,5"]
)
def test_a_world_file_with_a_prj_or_a_given_crs(tmp_path, text):
    path = write(tmp_path / "a.png", PICTURE, "PNG")
    (tmp_path / "a.PGW").write_text(text)
    assert_is_utm(place_of(path, "32633"))
    (tmp_path / "a.prj").write_text(CRS(32633).to_wkt("WKT1_ESRI"))
    assert_is_utm(place_of(path))


def test_a_damaged_world_file_is_named_and_not_ignored(tmp_path):
    (tmp_path / "a.pgw").write_text("1\n0\n0\n")
    with pytest.raises(Problem, match="a.pgw holds no usable georeference"):
        place_of(write(tmp_path / "a.png", PICTURE, "PNG"))


def test_control_points_in_the_file(tmp_path):
    points = [GroundControlPoint(row, column, *UTM.to_map(np.array([column, row]))) for column, row in CORNERS]
    assert_is_utm(place_of(write(tmp_path / "a.tif", PICTURE, gcps=points, crs="EPSG:32633")))


@pytest.mark.parametrize("source", ["source", "pixel"])
def test_qgis_points(tmp_path, source):
    rows = [f"{x},{y},{column},{-row},1" for (column, row), (x, y) in zip(CORNERS, UTM.to_map(CORNERS), strict=True)]
    header = [f"#CRS: {UTM.crs_wkt}", f"mapX,mapY,{source}X,{source}Y,enable"]
    (tmp_path / "a.png.points").write_text("\n".join([*header, *rows, "", "1,1,1,1,0"]), "utf-8-sig")
    assert_is_utm(place_of(write(tmp_path / "a.png", PICTURE, "PNG")))


def test_an_oziexplorer_map_file_whatever_image_it_names(tmp_path):
    points = [
        f"Point0{index + 1},xy,{column},{row},in,deg,,,N,,,E,grid,33,{x},{y},N"
        for index, ((column, row), (x, y)) in enumerate(zip(CORNERS, UTM.to_map(CORNERS), strict=True))
    ]
    header = [
        "OziExplorer Map Data File Version 2.2",
        "a",
        r"C:\maps\elsewhere.png",
        "1 ,Map Code,",
        "WGS 84,WGS 84,0,0,WGS 84",
    ]
    projection = [
        "Reserved 1",
        "Reserved 2",
        "Magnetic Variation,,,E",
        "Map Projection,(UTM) Universal Transverse Mercator,PolyCal,No",
    ]
    (tmp_path / "a.MAP").write_text("\r\n".join([*header, *projection, *points, "Projection Setup,,,,,,,,,,"]))
    assert_is_utm(place_of(write(tmp_path / "a.png", PICTURE, "PNG")))


@pytest.mark.parametrize(
    ("epsg", "transform", "metres"),
    [(2263, Affine(10, 0, 1e6, 0, -10, 2e5), (3.048, 3.048)), (4326, Affine(1e-4, 0, 10, 0, -1e-4, 60), (5.58, 11.14))],
    ids=["feet", "degrees"],
)
def test_metres_are_ground_metres(epsg, transform, metres):
    matrix = Georeference.of(transform, CRS(epsg).to_wkt()).ground_matrix(np.zeros(2))
    assert np.hypot(*matrix) == pytest.approx(metres, rel=0.002)


@pytest.mark.parametrize("suffix", [".tif", ".jpg", ".png"])
def test_a_file_that_was_cut_short_is_refused_on_opening(tmp_path, suffix):
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (600, 600, 3), np.uint8)).save(
        path := tmp_path / f"a{suffix}"
    )
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(Problem, match=f"a{suffix} is (damaged|not a picture)"):
        place_of(path)


def test_empty_foreign_and_huge_files(tmp_path):
    (tmp_path / "empty.tif").touch()
    (tmp_path / "text.png").write_text("hello")
    rasterio.open(
        tmp_path / "huge.tif", "w", "GTiff", 100_000, 100_000, 1, dtype="uint8", tiled=True, sparse_ok=True
    ).close()
    for name, cause in [
        ("empty.tif", "is empty"),
        ("text.png", "is not a picture"),
        ("huge.tif", "has .* 600 million"),
    ]:
        with pytest.raises(Problem, match=f"{name} {cause}"):
            place_of(tmp_path / name)


def test_a_scan_cannot_point_at_other_files(tmp_path):
    secret = write_scan(tmp_path / "secret.tif", [], 48, 32)
    source = f"<SimpleSource><SourceFilename>{secret}</SourceFilename></SimpleSource>"
    band = f'<VRTRasterBand dataType="Byte" band="1">{source}</VRTRasterBand>'
    (tmp_path / "a.tif").write_text(f'<VRTDataset rasterXSize="48" rasterYSize="32">{band}</VRTDataset>')
    with pytest.raises(Problem, match="not a picture"):
        pixels_of(tmp_path / "a.tif")

    path = write(tmp_path / "b.tif", np.zeros_like(PICTURE))
    overviews = f'<Metadata domain="OVERVIEWS"><MDI key="OVERVIEW_FILE">{secret}</MDI></Metadata>'
    (tmp_path / "b.tif.aux.xml").write_text(f"<PAMDataset>{overviews}</PAMDataset>")
    with rasterio.open(path) as unguarded, open_scan(path) as scan:
        assert unguarded.read(1, out_shape=(32, 48)).any()
        assert not scan.dataset.read(1, out_shape=(32, 48)).any()


def test_the_awkward_samples_open_where_gdal_puts_them(shared):
    for path in find_scans([shared / "data" / "formats"]):
        with open_scan(path) as scan, rasterio.open(path) as plain:
            assert np.ptp(scan.read(0, 0, scan.width, scan.height)) > 0, path
            assert plain.transform.is_identity or scan.georeference.transform == plain.transform, path
            assert not plain.gcps[0] or scan.georeference.crs_wkt, path
    assert place_of(shared / "data" / "formats" / "utm11-nad27.jpg").coefficients[2] == pytest.approx(440818, abs=50)
