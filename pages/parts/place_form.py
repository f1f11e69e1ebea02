"""Putting a sheet in its place on Earth."""

import pandas as pd
import streamlit as st
from pyproj import CRS

from core.intake.adjust import set_georeference
from core.jobs.uploads import save_uploads
from core.problems import Problem
from core.scans.georeference import Georeference
from core.scans.placing import CORNER_NAMES, ControlPoint, Fit, Placing, corners_of, place
from core.scans.side_files import WORLD_SUFFIXES, read_side_file
from core.store.sheets import Sheet
from pages.common import plain, workspace

BY_POINTS, BY_FILE, CRS_ONLY = "By its corners", "From a file", "Only the coordinate system"
# A residual of more than this many strokes is a slip of the finger, not shrunken paper.
SUSPECT_STROKES = 5


def place_form(sheet: Sheet) -> None:
    frame = sheet.details().frame
    own, earlier = frame.georeference, sheet.placing and Placing.model_validate_json(sheet.placing)
    system = CRS(own.crs_wkt).name if own.crs_wkt else "no coordinate system"
    st.caption(plain(f"{sheet.name} is now in {system}. Every edit is kept."))
    way = st.segmented_control("Way", (BY_POINTS, BY_FILE, CRS_ONLY), default=BY_POINTS, label_visibility="collapsed")
    crs = st.text_input("Coordinate system", earlier.crs if earlier else "", placeholder="EPSG:28405, a name, or WKT")
    georeference, placing = None, None
    try:
        if way == BY_FILE:
            georeference = _from_file(crs)
        elif way == CRS_ONLY:
            if own == Georeference():
                raise Problem("This scan has no coordinates yet: place it by its corners, or from a file.")
            georeference = own.in_crs(crs) if crs else None
        elif (placing := _typed_points(sheet, crs, earlier or None)).crs and len(placing.points) >= 3:
            fit = place(placing)
            _residuals(placing, fit, frame.stroke_px)
            georeference = fit.georeference
    except Problem as problem:
        st.error(plain(str(problem)))
    if st.button("Save", type="primary", disabled=not georeference) and georeference:
        set_georeference(sheet, georeference, placing)
        st.rerun()


def _from_file(crs: str) -> Georeference | None:
    if not (file := st.file_uploader("A world, QGIS or OziExplorer file", [".points", ".map", *WORLD_SUFFIXES])):
        return None
    found = read_side_file(save_uploads(workspace(), [file])[0])
    return found.in_crs(crs)


def _typed_points(sheet: Sheet, crs: str, earlier: Placing | None) -> Placing:
    in_degrees = st.toggle("I type degrees, on that system's own datum", earlier.in_degrees if earlier else True)
    st.caption(
        "The corners of the neatline are filled in as pixels. Review shows the column and row of any other point."
        + (" Write 14.5, 14,5 or 14°30'00\" E." if in_degrees else "")
    )
    corners = [ControlPoint(column=x, row=y, x="", y="") for x, y in corners_of(sheet.details().frame.edge).round(2)]
    start = earlier.points if earlier else corners
    extra = st.session_state.get(f"extra-{sheet.id}", 0)
    labels = ("Longitude", "Latitude") if in_degrees else ("Easting", "Northing")
    points = []
    for index, point in enumerate(start + [ControlPoint(column=0, row=0, x="", y="")] * extra):
        name, cells = _name(index), st.columns([2, 2, 3, 3])
        column = cells[0].number_input(f"{name}: column", value=point.column, format="%.1f")
        row = cells[1].number_input(f"{name}: row", value=point.row, format="%.1f")
        x, y = (
            cell.text_input(f"{name}: {label.lower()}", text)
            for cell, label, text in zip(cells[2:], labels, (point.x, point.y), strict=True)
        )
        if x.strip() and y.strip():
            points.append(ControlPoint(column=column, row=row, x=x, y=y))
    st.button("Add a control point", on_click=st.session_state.update, args=({f"extra-{sheet.id}": extra + 1},))
    return Placing(crs=crs.strip(), in_degrees=in_degrees, points=points)


def _name(index: int) -> str:
    return CORNER_NAMES[index] if index < len(CORNER_NAMES) else f"Point {index + 1}"


def _residuals(placing: Placing, fit: Fit, stroke_px: float) -> None:
    places = [f"{point.column:.0f}, {point.row:.0f}" for point in placing.points]
    st.table(pd.DataFrame({"Residual, px": [f"{miss:.2f}" for miss in fit.residuals_px]}, index=places).T)
    if len(places) == 3:
        st.info("Three points always fit exactly. A fourth would show a mistake.")
    elif fit.residuals_px.max() > SUSPECT_STROKES * stroke_px:
        st.warning("The points fit badly. Check them, and the coordinate system.")
