"""The Review screen. The editor inside the map talks to its own routes, so this never reruns."""

import streamlit as st

from core.store.sheets import all_sheets
from pages.common import workspace
from pages.editor.folium_map import editor_map


def page() -> st.Page:
    return st.Page(show, title="Review", icon=":material/edit_location_alt:", url_path="review")


def show() -> None:
    sheets = {sheet.id: sheet for sheet in all_sheets(workspace())}
    if not sheets:
        st.title("Review")
        st.info("There is nothing to review yet. Add a scan, or try the demo, under **Sheets**.", icon=":material/map:")
        return
    last_used = max(sheets.values(), key=lambda sheet: sheet.active_at)
    sheet = sheets.get(st.query_params.get("sheet", ""), last_used)
    if st.query_params.get("sheet") != sheet.id:
        st.query_params.from_dict({"sheet": sheet.id})
    st.container(key="picker").selectbox(
        "Sheet",
        sheets,
        list(sheets).index(sheet.id),
        lambda key: sheets[key].name,
        key=f"picked-{sheet.id}",
        label_visibility="collapsed",
        on_change=_open_picked,
        args=(sheet.id,),
    )
    # Streamlit serves a component's files only if it is first imported while a page runs.
    from streamlit_folium import st_folium

    with st.container(key="editor"):
        st_folium(editor_map(sheet), key=sheet.id, returned_objects=[], use_container_width=True)


def _open_picked(shown_id: str) -> None:
    st.query_params.from_dict({"sheet": st.session_state.pop(f"picked-{shown_id}")})
