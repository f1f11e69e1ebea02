"""The Sheets screen."""

import streamlit as st

from core.jobs.board import submit, unfinished_jobs
from core.jobs.tasks import AddDemo
from core.store.sheets import Sheet, all_sheets
from pages.common import counted, workspace
from pages.parts.add_form import add_form
from pages.parts.footprints import footprints
from pages.parts.job_list import job_list
from pages.parts.series_form import series_form
from pages.parts.sheet_cards import filtered, sheet_cards, together


def show() -> None:
    sheets = all_sheets(workspace())
    if not sheets:
        _welcome()
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title("Sheets")
        if st.button("Series settings", icon=":material/tune:"):
            st.dialog("Series settings")(series_form)()
        if st.button("Add scans", type="primary", icon=":material/add:"):
            st.dialog("Add scans", width="medium")(add_form)()
    _totals(sheets)
    job_list(is_training=False)
    shown = filtered(sheets)
    sheet_cards(shown)
    together(shown)
    footprints(shown)


def _welcome() -> None:
    st.title("From a scanned map to clean contours")
    st.markdown("Contour Desk traces the contours, then takes you to each place that needs a human eye.")
    job_list(is_training=False)
    own, demo = st.columns([3, 2], gap="medium")
    with own.container(border=True):
        st.subheader("Add your scans")
        add_form()
    with demo.container(border=True):
        st.subheader("No scan at hand?")
        st.markdown("Try a small made-up sheet, with gaps and tangles to fix. It is ready in a few seconds.")
        is_coming = any(job.state != "failed" for job in unfinished_jobs(workspace(), AddDemo))
        if st.button("Try the demo sheet", type="primary", icon=":material/play_arrow:", disabled=is_coming):
            submit(workspace(), ("Demo sheet", AddDemo()))
            st.session_state["open_when_added"] = True
            st.rerun()


def _totals(sheets: list[Sheet]) -> None:
    done = [sheet for sheet in sheets if sheet.status == "done"]
    worked = done or [sheet for sheet in sheets if sheet.operator_seconds]
    minutes = f"{sum(sheet.operator_seconds for sheet in worked) / 60 / len(worked):.1f}" if worked else "–"
    with st.container(horizontal=True):
        st.metric("Sheets done", f"{len(done):,} of {len(sheets):,}", border=True)
        st.metric("Open errors", f"{sum(sheet.open_errors for sheet in sheets):,}", border=True)
        st.metric("Fixes made", f"{sum(sheet.fixes for sheet in sheets):,}", border=True)
        basis = counted(len(worked), "finished sheet" if done else "started sheet")
        st.metric(
            "Minutes per sheet", minutes, border=True, help=f"Time spent in Review, without breaks, over {basis}."
        )
