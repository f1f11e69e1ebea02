"""The Training screen."""

import streamlit as st

from core.jobs.board import submit
from core.jobs.tasks import Train
from core.labels.trust import count_labels, labels_of, unreviewed_doubts
from core.settings import SHIPPED_MODEL
from core.store.models import default_model, model_names, set_default_model, trained_models
from core.store.sheets import Sheet, all_sheets
from models.methods import Method, MethodName
from pages import review
from pages.common import counted, plain, route, workspace
from pages.editor.wording import title_of
from pages.parts.job_list import job_list
from pages.parts.model_report import model_report

MOST_PICTURES = 24
MOST_SUGGESTIONS = 3
METHOD_NAMES: dict[MethodName, str] = {
    "ours": "Adapt the model in use",
    "contour-paper": "The contour paper's U-Net, from scratch",
    "attention-paper": "The attention paper's U-Net, from scratch",
}


def show() -> None:
    st.title("Training")
    st.markdown("Every fix you make is a label. Train on them, and the next sheet of the series needs fewer.")
    sheets = all_sheets(workspace())
    started = [sheet for sheet in sheets if sheet.status != "new"]
    counts = {sheet.id: (sheet, count) for sheet in started if (count := count_labels(sheet))}
    job_list(is_training=True)
    for column, part in zip(
        st.columns(3, gap="medium"),
        (lambda: _train_form(bool(started)), _model_choice, lambda: _suggestions(sheets)),
        strict=True,
    ):
        with column.container(border=True, height="stretch"):
            part()
    _reports()
    st.subheader(counted(sum(count for _, count in counts.values()), "label"))
    if not counts:
        st.info("Fix an error under **Review**, and it shows up here.", icon=":material/school:")
        return
    chosen = st.selectbox(
        "Sheet", counts, format_func=lambda key: f"{counts[key][0].name} ({counts[key][1]:,})", width=400
    )
    _gallery(counts[chosen][0])


def _train_form(has_labels: bool) -> None:
    st.subheader("Train a model")
    minutes = st.number_input("Minutes to spend", 0.1, 6000.0, 5.0, 1.0, "%g")
    name = st.selectbox(
        "Method", METHOD_NAMES, format_func=METHOD_NAMES.__getitem__, help="The papers' need hours, and a GPU."
    )
    if st.button("Train on my fixes", type="primary", icon=":material/school:", disabled=not has_labels):
        submit(
            workspace(), ("Training", Train(parent=default_model(workspace()), minutes=minutes, method=Method(name)))
        )
        st.rerun()
    st.caption("It runs on if you close this tab.")


def _model_choice() -> None:
    st.subheader("Model for the next sheet")
    names, current = model_names(workspace()), default_model(workspace())
    captions = {SHIPPED_MODEL: "Comes with Contour Desk"} | {
        model.name: plain(f"{model.trained_at.astimezone():%d %b %Y, %H:%M} · from {model.parent} · {model.data[:120]}")
        for model in trained_models(workspace())
    }
    chosen = st.radio(
        "Model", names, names.index(current), captions=list(captions.values()), label_visibility="collapsed"
    )
    if chosen != current:
        set_default_model(workspace(), chosen)
        st.rerun()


def _suggestions(sheets: list[Sheet]) -> None:
    st.subheader("Review these next")
    unfinished = sorted((sheet for sheet in sheets if sheet.status != "done" and sheet.doubt), key=lambda s: -s.doubt)
    places = [
        (share, sheet, x, y)
        for sheet in unfinished[:MOST_SUGGESTIONS]
        for x, y, share in unreviewed_doubts(sheet)[: 1 if len(unfinished) >= MOST_SUGGESTIONS else MOST_SUGGESTIONS]
    ]
    st.caption("The model is least sure there, so labels teach it most." if places else "Nothing to suggest just now.")
    for _, sheet, x, y in sorted(places, key=lambda place: -place[0])[:MOST_SUGGESTIONS]:
        where = {"sheet": sheet.id, "at": f"{x:.0f},{y:.0f}"}
        st.page_link(
            review.page(),
            label=plain(f"{sheet.name}, near {x:.0f}, {y:.0f}"),
            icon=":material/location_on:",
            query_params=where,
        )


def _reports() -> None:
    if models := {model.name: model for model in reversed(trained_models(workspace()))}:
        st.subheader("Old beside new")
        model_report(
            models[st.selectbox("Model to compare", models, width=400) if len(models) > 1 else next(iter(models))]
        )


def _gallery(sheet: Sheet) -> None:
    labels = labels_of(sheet)[::-1]
    st.caption("Newest first. Yellow is what you added, and magenta what you removed.")
    figures = [
        f'<figure><img src="{route(f"sheets/{sheet.id}/edits/{label.id}.jpg")}" alt="Label">'
        f"<figcaption>{title_of(label.edit)}</figcaption></figure>"
        for label in labels[:MOST_PICTURES]
    ]
    st.html(f'<div class="labels">{"".join(figures)}</div>')
