"""Work in progress, and work that failed."""

import streamlit as st

from core.jobs.board import Job, dismiss, retry, unfinished_jobs
from core.jobs.tasks import Train
from core.store.models import stored_curve
from core.store.sheets import all_sheets
from pages import review
from pages.common import counted, plain, workspace
from pages.parts.model_report import loss_curve

POLL_S = 0.7
MOST_FAILURES_SHOWN = 20


def job_list(is_training: bool) -> None:
    jobs = _jobs(is_training)
    for job in [job for job in jobs if job.state == "failed"][:MOST_FAILURES_SHOWN]:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.error(plain(f"{job.title}: {job.message}"), icon=":material/error:")
            st.button("Try again", f"retry-{job.id}", on_click=retry, args=(workspace(), job.id))
            st.button("Dismiss", f"dismiss-{job.id}", on_click=dismiss, args=(workspace(), job.id))
    if active := _active(is_training):
        _progress(is_training, active[0].id)


def _jobs(is_training: bool) -> list[Job]:
    return [job for job in unfinished_jobs(workspace()) if isinstance(job.task, Train) == is_training]


def _active(is_training: bool) -> list[Job]:
    return [job for job in _jobs(is_training) if job.state != "failed"]


@st.fragment(run_every=POLL_S)
def _progress(is_training: bool, watched_id: int) -> None:
    active = _active(is_training)
    if not active or active[0].id != watched_id:
        if st.session_state.pop("open_when_added", False) and (sheets := all_sheets(workspace())):
            st.switch_page(review.page(), query_params={"sheet": sheets[-1].id})
        st.rerun()
    job = active[0]
    waiting = f" · {counted(len(active) - 1, 'more', 'more')} waiting" if len(active) > 1 else ""
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.progress(job.progress, plain(f"{job.title}: {job.message or 'Waiting'}{waiting}"))
        if st.button("Cancel all" if waiting else "Cancel", "cancel-jobs"):
            dismiss(workspace(), *(job.id for job in active))
            st.rerun()
    if is_training and job.message == "Learning":
        loss_curve(stored_curve(workspace()))
