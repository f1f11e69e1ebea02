"""Adding scans by upload or from a folder."""

from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.jobs.board import submit
from core.jobs.tasks import AddSheet
from core.jobs.uploads import save_uploads
from core.lines.reader import LINE_SUFFIXES
from core.problems import Problem
from core.scans.reader import SCAN_SUFFIXES, find_scans
from core.store.series import series_names, settings_of
from pages.common import plain, workspace
from pages.parts.settings_fields import extraction_fields


def add_form() -> None:
    upload_tab, folder_tab = st.tabs(["Upload", "From a folder"])
    uploads = upload_tab.file_uploader(
        "Scans", accept_multiple_files=True, help="TIFF, JPEG, PNG or JPEG 2000. Add any world files with them."
    )
    folder = folder_tab.text_input("Folder or file on this computer")
    with st.expander("Ground truth or existing lines"):
        shapefile_help = "A GeoPackage, GeoJSON or DXF file, or all the files of a Shapefile."
        truth_files = st.file_uploader(
            "Ground truth: correct contours to compare with", accept_multiple_files=True, help=shapefile_help
        )
        line_files = st.file_uploader(
            "Existing lines: review these instead of tracing", accept_multiple_files=True, help=shapefile_help
        )
    with st.expander("Series and settings"):
        series = st.selectbox(
            "Series",
            series_names(workspace()),
            None,
            accept_new_options=True,
            placeholder="None: pick one, or type a new name",
        )
        settings = extraction_fields(settings_of(workspace(), series), key=f"add-{series}")
    if not st.button("Add to the workspace", type="primary"):
        return
    try:
        # Windows puts quotes round a copied path.
        typed = [Path(folder.strip().strip('"')).expanduser().absolute()] if folder.strip() else []
        scans = _with_suffix(uploads, SCAN_SUFFIXES) + find_scans(typed)
        truth, lines = (_one_layer(files) for files in (truth_files, line_files))
        if not scans:
            raise Problem("Choose some scans, or give a folder.")
    except Problem as problem:
        st.error(plain(str(problem)))
        return
    for scan in scans:
        submit(workspace(), scan.name, AddSheet(scan=scan, settings=settings, truth=truth, lines=lines, series=series))
    st.rerun()


def _with_suffix(files: list[UploadedFile], suffixes: tuple[str, ...]) -> list[Path]:
    """Save the files together, and return those that are not side files."""
    paths = save_uploads(workspace(), files) if files else []
    main_files = [path for path in paths if path.suffix.lower() in suffixes]
    if paths and not main_files:
        raise Problem(f"{paths[0].name} is not one of these types: {', '.join(suffixes)}.")
    return main_files


def _one_layer(files: list[UploadedFile]) -> Path | None:
    layers = _with_suffix(files, LINE_SUFFIXES)
    if len(layers) > 1:
        raise Problem(f"Give one line file, not both {layers[0].name} and {layers[1].name}.")
    return layers[0] if layers else None
