"""Stretches, marks and edits as JSON, with every coordinate exact."""

import json
from base64 import b64decode, b64encode
from typing import Any

import numpy as np

from core.edits.edit import Edit
from core.topology.parts import Mark, Stretch


def stretch_record(stretch: Stretch) -> list[Any]:
    points = b64encode(stretch.points.astype("<f8").tobytes()).decode()
    return [points, stretch.kind, stretch.origin, stretch.confidence, stretch.attributes]


def stretch_from(record: list[Any]) -> Stretch:
    return Stretch(np.frombuffer(b64decode(record[0]), "<f8").reshape(-1, 2), *record[1:])


def mark_from(record: list[Any]) -> Mark:
    return Mark(record[0], tuple(map(tuple, record[1])), *record[2:])


def edit_text(edit: Edit) -> str:
    erased, drawn = ([stretch_record(stretch) for stretch in part] for part in (edit.erased, edit.drawn))
    return json.dumps([edit.action, erased, drawn, edit.marked, edit.unmarked, edit.confidence])


def edit_from(text: str) -> Edit:
    action, erased, drawn, marked, unmarked, confidence = json.loads(text)
    return Edit(
        action,
        tuple(map(stretch_from, erased)),
        tuple(map(stretch_from, drawn)),
        tuple(map(mark_from, marked)),
        tuple(map(mark_from, unmarked)),
        confidence,
    )
