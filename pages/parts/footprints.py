"""Where the georeferenced sheets lie, as an index map that needs no network."""

import json

import altair as alt
import streamlit as st

from core.store.sheets import Sheet

MOST_SHOWN = 2000
STATUS_COLOURS = {"new": "#9ec5e8", "in review": "#f0b45c", "done": "#2e8b6a"}


def footprints(sheets: list[Sheet]) -> None:
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Polygon", "coordinates": [json.loads(sheet.footprint)]},
            "properties": {"sheet": sheet.name, "status": sheet.status.replace("_", " "), "open": sheet.open_errors},
        }
        for sheet in sheets[:MOST_SHOWN]
        if sheet.footprint
    ]
    if len(features) < 2:
        return
    st.subheader("Where they lie")
    if len(sheets) > MOST_SHOWN:
        st.caption(f"The first {MOST_SHOWN:,}. Filter the list to see others.")
    colours = alt.Scale(domain=list(STATUS_COLOURS), range=list(STATUS_COLOURS.values()))
    tooltip = [alt.Tooltip(f"properties.{name}:N", title=name) for name in ("sheet", "status", "open")]
    index = alt.Chart(alt.InlineData(features)).mark_geoshape(stroke="#2b2620", opacity=0.8)
    st.altair_chart(
        index.encode(color=alt.Color("properties.status:N", scale=colours, title=None), tooltip=tooltip)
        .project("mercator")
        .properties(height=380)
    )
