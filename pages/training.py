"""The Training screen."""

import streamlit as st

from core.jobs.board import submit
from core.jobs.tasks import Train
from core.labels.trust import count_labels, labels_of
from core.settings import SHIPPED_MODEL
from core.store.models import default_model, model_names, set_default_model, trained_models
from core.store.sheets import Sheet, all_sheets
from pages.common import counted, plain, route, workspace
from pages.editor.wording import ACTION_NAMES
from pages.parts.job_list import job_list

MOST_PICTURES = 24


def show() -> None:
    st.title("Training")
    st.markdown("Every fix you make is a label. Train on them, and the next sheet of the series needs fewer.")
    counts = {
        sheet.id: (sheet, count)
        for sheet in all_sheets(workspace())
        if sheet.status != "new" and (count := count_labels(sheet))
    }
    total = sum(count for _, count in counts.values())
    job_list(is_training=True)
    left, right = st.columns(2, gap="medium")
    with left.container(border=True, height="stretch"):
        _train_form(total)
    with right.container(border=True, height="stretch"):
        _model_choice()
    st.subheader(counted(total, "label"))
    if not counts:
        st.info("Fix an error under **Review**, and it shows up here.", icon=":material/school:")
        return
    chosen = st.selectbox(
        "Sheet", counts, format_func=lambda key: f"{counts[key][0].name} ({counts[key][1]:,})", width=400
    )
    _gallery(counts[chosen][0])


def _train_form(label_count: int) -> None:
    st.subheader("Train a model")
    minutes = st.number_input("Minutes to spend", 0.1, 600.0, 5.0, 1.0, "%g")
    st.caption("It starts from the model in use, and runs on if you close this tab.")
    if st.button("Train on my fixes", type="primary", icon=":material/school:", disabled=not label_count):
        submit(workspace(), "Training", Train(parent=default_model(workspace()), minutes=minutes))
        st.rerun()


def _model_choice() -> None:
    st.subheader("Model for the next sheet")
    names, current = model_names(workspace()), default_model(workspace())
    captions = {SHIPPED_MODEL: "Comes with Contour Desk"} | {
        model.name: plain(f"{model.trained_at.astimezone():%d %b %Y, %H:%M} · {model.minutes:g} min · {model.data}")
        for model in trained_models(workspace())
    }
    chosen = st.radio(
        "Model", names, names.index(current), captions=list(captions.values()), label_visibility="collapsed"
    )
    if chosen != current:
        set_default_model(workspace(), chosen)
        st.rerun()


def _gallery(sheet: Sheet) -> None:
    labels = labels_of(sheet)[::-1]
    st.caption("Newest first. Yellow is what you added, and magenta what you removed.")
    figures = [
        f'<figure><img src="{route(f"sheets/{sheet.id}/edits/{label.id}.jpg")}" alt="Label">'
        f"<figcaption>{ACTION_NAMES[label.edit.action]}</figcaption></figure>"
        for label in labels[:MOST_PICTURES]
    ]
    st.html(f'<div class="labels">{"".join(figures)}</div>')
