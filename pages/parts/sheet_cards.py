"""The sheets as cards, with a filter and what can be done to many at once."""

from math import ceil

import streamlit as st

from core.intake.adjust import move_to_series, settings_for
from core.jobs.board import submit
from core.jobs.tasks import ExtractAgain
from core.store.series import series_names
from core.store.sheets import Sheet
from pages import review
from pages.common import counted, plain, route, workspace
from pages.parts.export_form import export_form
from pages.parts.place_form import place_form

COLUMNS, PAGE_SIZE = 3, 12
STATUS_BADGES = {"new": ("New", "blue"), "in_review": ("In review", "orange"), "done": ("Done", "green")}


def filtered(sheets: list[Sheet]) -> list[Sheet]:
    if len(sheets) < 2:
        return sheets
    with st.container(horizontal=True):
        text = st.text_input("Name", placeholder="Find by name", label_visibility="collapsed", icon=":material/search:")
        series = st.selectbox(
            "Series", series_names(workspace()), None, placeholder="Any series", label_visibility="collapsed"
        )
        status = st.pills(
            "Status", STATUS_BADGES, format_func=lambda key: STATUS_BADGES[key][0], label_visibility="collapsed"
        )
    return [
        sheet
        for sheet in sheets
        if text.strip().casefold() in sheet.name.casefold()
        and series in (None, sheet.series)
        and status in (None, sheet.status)
    ]


def sheet_cards(sheets: list[Sheet]) -> None:
    if not sheets:
        st.info("No sheet matches the filter.")
    pages = ceil(len(sheets) / PAGE_SIZE)
    page = st.number_input(f"Page, of {pages:,}", 1, pages, width=200) if pages > 1 else 1
    shown = sheets[(page - 1) * PAGE_SIZE :][:PAGE_SIZE]
    for start in range(0, len(shown), COLUMNS):
        for column, sheet in zip(st.columns(COLUMNS), shown[start : start + COLUMNS], strict=False):
            with column.container(border=True, key=f"card-{sheet.id}"):
                _card(sheet)


def _card(sheet: Sheet) -> None:
    st.image(sheet.thumbnail_path, width="stretch")
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.text(sheet.name)
        label, colour = STATUS_BADGES[sheet.status]
        st.markdown(f":{colour}-badge[{label}]", width="content")
    facts = [f"**{sheet.open_errors:,}** open", f"**{sheet.fixes:,}** fixed", f"{sheet.operator_seconds / 60:.0f} min"]
    st.markdown(" · ".join(facts + ([plain(sheet.series)] if sheet.series else [])))
    with st.container(horizontal=True):
        if st.button("Review", f"review-{sheet.id}", type="primary"):
            st.switch_page(review.page(), query_params={"sheet": sheet.id})
        st.link_button("GeoPackage", route(f"sheets/{sheet.id}/export"), icon=":material/download:")
        if st.button(":material/public:", f"place-{sheet.id}", "Place this sheet on Earth", type="tertiary"):
            st.dialog("Place this sheet", width="large")(place_form)(sheet)
        if st.button(":material/delete:", f"delete-{sheet.id}", "Delete this sheet", type="tertiary"):
            _confirm_deletion(sheet)


@st.dialog("Delete this sheet?")
def _confirm_deletion(sheet: Sheet) -> None:
    st.text(sheet.name)
    work = f"{counted(sheet.fixes, 'fix', 'fixes')} and {sheet.operator_seconds / 60:.0f} minutes of review"
    st.markdown(f"Its lines, its training labels, {work} go with it, for good. Your own scan file stays.")
    if st.button("Delete", type="primary"):
        sheet.delete()
        st.rerun()


def together(sheets: list[Sheet]) -> None:
    if not sheets:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"With the {counted(len(sheets), 'sheet')} listed:", width="content")
        if st.button("Export", icon=":material/download:"):
            st.dialog("Export")(export_form)(sheets)
        with st.popover("Extract again", icon=":material/refresh:"):
            st.markdown(
                "Each is traced anew with its series' settings, or else the model in use. Your fixes are carried over."
            )
            if st.button("Start", type="primary"):
                submit(workspace(), *((s.name, ExtractAgain(sheet_id=s.id, settings=settings_for(s))) for s in sheets))
                st.rerun()
        with st.popover("Put in a series", icon=":material/folder:"):
            series = st.selectbox("Series to join", series_names(workspace()), None, accept_new_options=True)
            if st.button("Move", type="primary", disabled=not series) and series:
                move_to_series(sheets, series)
                st.rerun()
