"""Exporting many sheets, in any format and coordinate system."""

import streamlit as st

from core.export.formats import Output
from core.export.sheets import export_zip
from core.problems import Problem
from core.store.sheets import Sheet
from pages.common import plain

FORMAT_NAMES = {".gpkg": "GeoPackage", ".shp": "Shapefile", ".geojson": "GeoJSON", ".dxf": "3D DXF"}


def export_form(sheets: list[Sheet]) -> None:
    suffix = st.radio("Format", FORMAT_NAMES, format_func=FORMAT_NAMES.__getitem__, horizontal=True)
    crs = st.text_input("Coordinate system", placeholder="Each sheet's own, or a code such as EPSG:4326")
    is_merged = len(sheets) > 1 and st.checkbox(
        "Join them into one layer", help="Doubtful seams go to Review, under Heights."
    )
    allow_ballpark = st.checkbox(
        "Allow a ballpark datum shift", help="Where no exact one is known. It can be 100 m out."
    )
    if not st.button("Prepare the download", type="primary"):
        return
    try:
        with st.spinner("Writing"):
            packed = export_zip(sheets, suffix, Output(crs.strip() or None, allow_ballpark), is_merged)
    except Problem as problem:
        st.error(plain(str(problem)))
        return
    st.download_button("Download", packed, "contours.zip", on_click="ignore", icon=":material/download:")
