"""The fields of an extraction's settings."""

import streamlit as st

from core.settings import Settings
from core.store.models import model_names
from core.topology.errors import Rules
from pages.common import workspace

SCALES = (None, 0.25, 1 / 3, 0.5, 2 / 3, 1.0, 4 / 3, 2.0)
UNITS = {None: "Not known", "m": "Metres", "ft": "Feet"}
METHODS = {
    ("ridges", True): "Trace, and fix what is certain",
    ("ridges", False): "Trace only",
    ("paper", True): "The contour paper's method",
}


def extraction_fields(start: Settings, key: str) -> Settings:
    models = list(dict.fromkeys([*model_names(workspace()), start.model]))
    scales = list(dict.fromkeys([*SCALES, start.scale]))
    left, right = st.columns(2)
    model = left.selectbox("Model", models, models.index(start.model), key=f"{key}-model")
    scale = right.selectbox(
        "Working size",
        scales,
        scales.index(start.scale),
        lambda scale: f"{scale:.0%}" if scale else "Automatic",
        key=f"{key}-scale",
        help="Enlarge scans with very close contours; reduce those with thick ones.",
    )
    method = (start.vectorizer, start.repair or start.vectorizer == "paper")
    vectorizer, repair = st.selectbox(
        "Method", METHODS, list(METHODS).index(method), METHODS.__getitem__, key=f"{key}-method"
    )
    left, right = st.columns(2)
    interval = left.number_input(
        "Contour interval",
        0.01,
        10_000.0,
        start.interval,
        1.0,
        "%g",
        f"{key}-interval",
        placeholder="Found from the numbers",
    )
    unit = right.selectbox(
        "Unit of heights", UNITS, list(UNITS).index(start.unit), UNITS.__getitem__, key=f"{key}-unit"
    )
    crs = st.text_input(
        "Coordinate system", start.scan_crs, key=f"{key}-crs", placeholder="The scan's own, or a code such as EPSG:5514"
    )
    chosen = {
        "model": model,
        "scale": scale,
        "vectorizer": vectorizer,
        "repair": repair,
        "interval": interval,
        "unit": unit,
    }
    return start.model_copy(update=chosen | {"scan_crs": (crs or "").strip() or None})


def rule_fields(start: Rules, key: str) -> Rules:
    labels = {
        "group_m": "Group errors within, m",
        "border_m": "Ignore a border of, m",
        "truth_end_m": "Near a true end, m",
    }
    return Rules(
        keep_junctions=st.checkbox("Lines may meet, as roads and rivers do", start.keep_junctions, f"{key}-junctions"),
        **{
            name: column.number_input(label, 0.0, value=float(getattr(start, name)), step=5.0, key=f"{key}-{name}")
            for (name, label), column in zip(labels.items(), st.columns(3), strict=True)
        },
    )
