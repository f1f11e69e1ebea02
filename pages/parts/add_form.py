"""Adding scans by upload or from a folder."""

from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.access import scans_within, shared_folders
from core.jobs.board import submit
from core.jobs.tasks import AddSheet
from core.jobs.uploads import save_uploads
from core.lines.sources import LAYER_SUFFIXES
from core.problems import Problem
from core.scans.reader import SCAN_SUFFIXES, find_scans
from core.store.series import series_names, settings_of
from pages.common import is_team, plain, workspace
from pages.parts.settings_fields import extraction_fields


def add_form() -> None:
    upload_tab, folder_tab = st.tabs(["Upload", "From a folder"])
    uploads = upload_tab.file_uploader(
        "Scans",
        accept_multiple_files=True,
        help="TIFF, JPEG, PNG or JPEG 2000. Add any world, .prj, .points or .map files with them.",
    )
    folder = ""
    if not is_team():
        folder = folder_tab.text_input("Folder or file on this computer")
    elif shared_folders():
        folder = folder_tab.text_input(
            "Folder or file on the server", help=plain(f"Inside {', '.join(map(str, shared_folders()))}")
        )
    else:
        folder_tab.caption("This server shares no folders.")
    with st.expander("Ground truth or existing lines"):
        shapefile_help = "A GeoPackage, GeoJSON or DXF file, or all the files of a Shapefile."
        truth_files = st.file_uploader(
            "Ground truth: correct contours to compare with", accept_multiple_files=True, help=shapefile_help
        )
        line_files = st.file_uploader(
            "Existing lines: review these instead of tracing", accept_multiple_files=True, help=shapefile_help
        )
        index_files = st.file_uploader(
            "Sheet index: polygons that split a mosaic by interval", accept_multiple_files=True, help=shapefile_help
        )
        allow_ballpark = st.checkbox("Allow a ballpark datum shift, where no exact one is known")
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
        scans = _with_suffix(uploads, SCAN_SUFFIXES) + _typed_scans(folder)
        truth, lines, sheet_index = (_one_layer(files) for files in (truth_files, line_files, index_files))
        if not scans:
            raise Problem("Choose some scans, or give a folder.")
    except Problem as problem:
        st.error(plain(str(problem)))
        return
    settings = settings.model_copy(update={"sheet_index": sheet_index, "allow_ballpark": allow_ballpark})
    tasks = [AddSheet(scan=scan, settings=settings, truth=truth, lines=lines, series=series) for scan in scans]
    submit(workspace(), *((task.scan.name, task) for task in tasks))
    st.rerun()


def _typed_scans(text: str) -> list[Path]:
    # Windows puts quotes round a copied path.
    if not (typed := text.strip().strip('"')):
        return []
    return scans_within(typed, shared_folders()) if is_team() else find_scans([Path(typed).expanduser().absolute()])


def _with_suffix(files: list[UploadedFile], suffixes: tuple[str, ...]) -> list[Path]:
    """Save the files together, and return those that are not side files."""
    paths = save_uploads(workspace(), files) if files else []
    main_files = [path for path in paths if path.suffix.lower() in suffixes]
    if files and not main_files:
        raise Problem(f"{files[0].name} is not one of these types: {', '.join(suffixes)}.")
    return main_files


def _one_layer(files: list[UploadedFile]) -> Path | None:
    layers = _with_suffix(files, LAYER_SUFFIXES)
    if len(layers) > 1:
        raise Problem(f"Give one line file, not both {layers[0].name} and {layers[1].name}.")
    return layers[0] if layers else None
