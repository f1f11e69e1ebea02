"""A trained model beside its parent."""

import pandas as pd
import streamlit as st

from core.store.models import VERDICT_TEXTS, TrainedModel, default_model, picture_path, set_default_model
from pages.common import plain, workspace


def model_report(model: TrainedModel) -> None:
    notice = {"better": st.success, "worse": st.warning}.get(model.verdict, st.info)
    with st.container(horizontal=True, vertical_alignment="center"):
        notice(VERDICT_TEXTS[model.verdict])
        if default_model(workspace()) != model.name:
            look = "primary" if model.verdict == "better" else "secondary"
            st.button(f"Use {model.name}", type=look, on_click=set_default_model, args=(workspace(), model.name))  # type: ignore[arg-type]
    figures, curve = st.columns(2, gap="medium")
    if rows := model.comparison():
        figures.table(
            pd.DataFrame(rows, columns=["", f"Old: {plain(model.parent)}", f"New: {model.name}"]).set_index("")
        )
    with curve:
        loss_curve(model.curve)
    for index in range(model.picture_count):
        st.image(
            picture_path(workspace(), model.name, index), "Held out of training: old on the left, new on the right"
        )


def loss_curve(points: list[tuple[float, float]]) -> None:
    if len(points) > 1:
        st.line_chart(
            pd.DataFrame(points, columns=["Minutes", "Loss"]), x="Minutes", y="Loss", height=260, color="#a8481c"
        )
