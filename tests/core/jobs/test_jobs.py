import os
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from cli import run_pickled
from core.export.batch import ExtractToFile
from core.extraction import ModelFile
from core.jobs.many import Crew
from core.jobs.uploads import save_uploads
from core.progress import unreported
from core.settings import Settings
from models.prediction import SHIPPED_WEIGHTS
from tests.shapes import wave, write_scan


def upload(name):
    file = BytesIO(b"content")
    file.name = name
    return file


def test_uploads_stay_in_their_folder_and_side_files_that_gdal_would_open_are_dropped(workspace):
    paths = save_uploads(
        workspace, map(upload, ["../../a.tif", "a.tif", "A.TIF", "a.tfw", "a.tif.ovr", "a.tif.msk", "a.vrt"])
    )
    assert [path.name for path in paths] == ["_.._a.tif", "a.tif", "A-2.TIF", "a.tfw"]
    assert {path.parent.parent for path in paths} == {workspace.root / "uploads"}


def test_a_batch_redoes_only_what_is_missing_or_changed(tmp_path):
    def run(**settings):
        works = [
            ExtractToFile(scan, scan.with_suffix(".gpkg"), ModelFile.read(SHIPPED_WEIGHTS), Settings(**settings))
            for scan in scans
        ]
        return [outcome.message.partition(":")[0] for outcome in Crew(run_pickled, workers=1).run(works, unreported)]

    scans = [write_scan(tmp_path / f"{name}.tif", [wave(100)]) for name in "abc"]
    run()
    (tmp_path / "a.gpkg").unlink()
    write_scan(scans[1], [wave(100), wave(200)])
    assert run() == ["Skipped 1 that an earlier run finished.", str(tmp_path / "a.gpkg"), str(tmp_path / "b.gpkg")]
    assert len(run(repair=False)) == 3


@dataclass
class Deadly:
    """Work that kills its process if its scan is called so."""

    scan: Path

    def is_done(self):
        return False

    def check(self):
        pass

    def compute(self):
        return os._exit(1) if self.scan.name == "deadly" else self.scan.name

    def store(self, computed):
        return computed


def test_a_scan_that_kills_its_worker_fails_alone(monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    outcomes = list(
        Crew(run_pickled, workers=2).run([Deadly(Path(name)) for name in ("a", "deadly", "b", "c")], unreported)
    )
    assert [outcome.has_failed for outcome in outcomes] == [False, True, False, False]
    assert [outcome.message.split()[0] for outcome in outcomes] == ["a", "deadly", "b", "c"]
