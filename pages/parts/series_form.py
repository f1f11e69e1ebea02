"""Editing what the sheets of a series share."""

import streamlit as st

from core.intake.adjust import change_series
from core.store.series import series_names, settings_of
from pages.common import workspace
from pages.parts.settings_fields import extraction_fields, rule_fields


def series_form() -> None:
    name = st.selectbox(
        "Series", series_names(workspace()), accept_new_options=True, placeholder="Type a name for a new series"
    )
    if not name:
        st.caption("A series holds the settings that the sheets of one map edition share.")
        return
    start = settings_of(workspace(), name)
    settings = extraction_fields(start, f"series-{name}")
    rules = rule_fields(start.rules, f"series-{name}")
    st.caption(
        "The distances, interval and unit apply to its sheets at once. The rest applies when they are extracted."
    )
    if st.button("Save", type="primary"):
        change_series(workspace(), name, settings.model_copy(update={"rules": rules}))
        st.rerun()
