"""The wheel, away from the checkout: the app, and a cluster."""

import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from benchmarks.server import Server, free_port, wait_for_port
from core.store.sheets import all_sheets
from tests.installed import install
from tests.shapes import read_layer, wave, write_scan


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    command, environment = install(folder)
    assert {path.name.partition("-")[0] for path in folder.iterdir()} == {"bin", "contourdesk"}
    return command, {"env": environment, "cwd": tmp_path_factory.mktemp("elsewhere")}


def test_the_app_serves_its_assets(installed, workspace):
    command, popen = installed
    with Server(workspace, command=command, **popen) as server:
        for path in ("/", "/desk/static/main.js", "/desk/leaflet/leaflet.js"):
            assert server.request("GET", path).status == 200


def test_a_cluster_survives_a_lost_worker_and_a_run_resumes(installed, workspace, tmp_path):
    (command, popen), port = installed, free_port()
    address, scans = f"tcp://127.0.0.1:{port}", tmp_path / "scans"
    scans.mkdir()
    for count in range(3, 13):
        write_scan(scans / f"{count}.tif", [wave(20 * row + 30) for row in range(count)])
    (scans / "bad.tif").write_text("not a picture")

    with ExitStack() as stack:

        def start(module, *arguments):
            line = [
                sys.executable,
                "-P",
                "-m",
                f"distributed.cli.{module}",
                "--host=127.0.0.1",
                "--no-dashboard",
                "--dashboard-address=127.0.0.1:0",
            ]
            process = subprocess.Popen([*line, *arguments], stderr=subprocess.DEVNULL, **popen)
            stack.callback(lambda: (process.kill(), process.wait()))
            return process

        wait_for_port(port, start("dask_scheduler", f"--port={port}"))
        workers = [start("dask_worker", address, "--nthreads=1", "--no-nanny") for _ in range(2)]
        adding = [*command, "add", scans, f"--scheduler={address}", f"--workspace={workspace.root}"]
        run = subprocess.Popen(adding, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **popen)
        stack.callback(run.kill)
        while len(all_sheets(workspace)) < 2:
            assert run.poll() is None, run.stderr.read()
            time.sleep(0.02)
        workers[0].kill()
        assert len(all_sheets(workspace)) < 10
        errors = run.communicate(timeout=240)[1]
        assert run.returncode == 1 and "1 of 11 failed:\n  bad.tif is not a picture" in errors
        assert {sheet.name: len(sheet.load_graph().lines()) for sheet in all_sheets(workspace)} == {
            str(n): n for n in range(3, 13)
        }

        (scans / "bad.tif").unlink()
        assert "Skipped 10" in subprocess.check_output(adding, text=True, **popen)
        extracting = [*command, "extract", scans / "3.tif", f"--scheduler={address}", "--out", tmp_path / "3.gpkg"]
        subprocess.run(extracting, check=True, **popen)
        assert len(read_layer(tmp_path / "3.gpkg")) == 3
