"""The editor's data as JSON."""

from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from typing import Any

import numpy as np

from core.edits.edit import Edit
from core.review.desk import Desk
from core.review.queue import Card, fault_id
from core.store import log
from core.topology.graph import ContourGraph
from core.topology.parts import Mark, Node, places_of
from models.arrays import Array
from pages.editor.wording import FAULT_NAMES, title_of

type Json = dict[str, Any]


def polylines(lines: Iterable[Array]) -> list[list[float]]:
    return [line.round(2).ravel().tolist() for line in lines]


def stretches(graph: ContourGraph, ids: Iterable[int]) -> Json:
    """The coordinates go as one block of float32, which is ten times quicker than JSON numbers."""
    chosen = {key: graph.stretches[key] for key in ids}
    points = np.concatenate([np.empty((0, 2)), *(stretch.points for stretch in chosen.values())])
    return {
        "ids": list(chosen),
        "counts": [len(stretch.points) for stretch in chosen.values()],
        "styles": [s.origin if s.origin != "source" else graph.line_of(key).kind for key, s in chosen.items()],
        "points": b64encode(points.astype("<f4").tobytes()).decode(),
    }


def faults(desk: Desk, nodes: Iterable[Node]) -> Json:
    """A fault that has gone is null."""
    nodes = list(nodes)
    return {
        fault_id(node): [x, y, desk.inspector.faults[node]] if node in desk.inspector.faults else None
        for node, (x, y) in zip(nodes, places_of(nodes).round(2).tolist(), strict=True)
    }


def marks(some: Iterable[Mark]) -> Json:
    return {
        str(hash(mark)): {"type": mark.type, "xy": np.ravel(mark.points).round(2).tolist(), "value": mark.value}
        for mark in some
    }


def edit_id(edit: Edit) -> str:
    """The same for the same change, even after a restart."""
    return sha256(f"{edit.action}{edit.marked}".encode() + edit.shape.wkb).hexdigest()[:20]


def card(shown: Card) -> Json:
    return {
        "fault": fault_id(shown.fault),
        "point": places_of([shown.fault])[0].tolist(),
        "type": shown.type,
        "title": FAULT_NAMES[shown.type],
        "note": shown.note,
        "proposals": [
            {
                "id": edit_id(proposal.edit),
                "action": proposal.edit.action,
                "title": title_of(proposal.edit),
                "confidence": proposal.edit.confidence,
                "drawn": polylines(stretch.points for stretch in proposal.edit.drawn),
                "erased": polylines(stretch.points for stretch in proposal.edit.erased),
                "settles": [fault_id(node) for node in proposal.degrees],
            }
            for proposal in shown.proposals
        ],
    }


def entry(logged: log.Entry) -> Json:
    title = title_of(logged.edit)
    return {
        "id": logged.id,
        "title": f"Reverted: {title.lower()}" if logged.reverts else title,
        "author": logged.author,
        "time": logged.time,
        "isActive": bool(logged.is_active),
        "confidence": logged.edit.confidence,
        "point": None if logged.edit.shape.is_empty else list(logged.edit.shape.centroid.coords[0]),
    }
