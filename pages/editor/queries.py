"""What the editor's side panels and dialogs ask about an open sheet."""

import random

import numpy as np
from starlette.datastructures import QueryParams

from core.review.bulk import plan_bulk
from core.review.magnet import follow_ink
from core.review.queue import Filter, fault_from, fault_id
from core.review.sweep import find_doubts, screens
from core.store import log
from core.topology.scores import score
from pages.editor import payloads
from pages.editor.messages import Magnet
from pages.editor.open_sheet import OpenSheet
from pages.editor.payloads import Json
from pages.editor.wording import FAULT_NAMES, title_of

GALLERY_SIZE = 18
PAGE_SIZE = 60
# Everyone's edits wait while the proposals for so many are worked out.
LISTED_ERRORS, WEIGHED_AT_ONCE = 24, 250


def listing(sheet: OpenSheet, query: QueryParams) -> Json:
    start = fault_from(query["from"]) if query.get("from") else None
    cards = sheet.queue.cards(start, Filter.model_validate_json(query["filter"]), LISTED_ERRORS)
    return {
        "cards": [
            {
                "fault": fault_id(card.fault),
                "title": FAULT_NAMES[card.type],
                "note": card.note,
                "confidence": card.proposals[0].edit.confidence,
            }
            for card in cards
        ]
    }


def history(sheet: OpenSheet, query: QueryParams) -> Json:
    before = int(query.get("before", 1 << 62))
    entries = log.entries(
        sheet.desk.sheet, "origin NOT IN ('undo', 'redo') AND id < ?", before, order=f"id DESC LIMIT {PAGE_SIZE}"
    )
    return {"entries": [payloads.entry(entry) for entry in entries], "hasMore": len(entries) == PAGE_SIZE}


def audit(sheet: OpenSheet, query: QueryParams) -> Json:
    """The automatic fixes, the least sure first."""
    standing, page = "origin = 'automatic' AND is_active", int(query.get("page", 0))
    order = f"coalesce(json_extract(record, '$[5]'), 1), id LIMIT {GALLERY_SIZE} OFFSET {page * GALLERY_SIZE}"
    count = log.count(sheet.desk.sheet, standing)
    entries = log.entries(sheet.desk.sheet, standing, order=order)
    return {
        "count": count,
        "entries": [payloads.entry(entry) for entry in entries],
        "hasMore": (page + 1) * GALLERY_SIZE < count,
    }


def bulk(sheet: OpenSheet, query: QueryParams) -> Json:
    """On a large sheet, ask again for as long as the answer is only how many faults are left to weigh."""
    if len(unweighed := sheet.queue.unweighed()) > WEIGHED_AT_ONCE:
        sheet.queue.proposals_for(unweighed[:WEIGHED_AT_ONCE])
        return {"left": len(unweighed) - WEIGHED_AT_ONCE}
    plan = plan_bulk(sheet.queue, float(query["confidence"]))
    samples = sorted(random.sample(plan, min(len(plan), GALLERY_SIZE)), key=lambda proposal: proposal.confidence)
    sheet.offers.remember(samples)
    return {
        "plan": sheet.offers.remember_plan(plan),
        "count": len(plan),
        "samples": [
            {"id": payloads.edit_id(sample.edit), "title": title_of(sample.edit), "confidence": sample.confidence}
            for sample in samples
        ],
    }


def doubts(sheet: OpenSheet, query: QueryParams) -> Json:
    missed, bare = find_doubts(sheet.desk, screens(sheet.desk.frame)[int(query["screen"])])
    return {"missed": payloads.polylines(missed), "bare": payloads.polylines(bare)}


def truth(sheet: OpenSheet, query: QueryParams) -> Json:
    graph = sheet.desk.truth
    return {"lines": payloads.stretches(graph, graph.stretches) if graph else None}


def comparison(sheet: OpenSheet, query: QueryParams) -> Json:
    desk = sheet.desk
    now = desk.inspector.counts() | (score(desk.graph, desk.truth, desk.frame.edge) if desk.truth else {})
    return {"before": desk.details.first_counts | desk.details.first_scores, "now": now}


def magnet(sheet: OpenSheet, query: QueryParams) -> Json:
    step = Magnet.model_validate_json(query["step"])
    return {"path": follow_ink(sheet.desk, np.array(step.start), np.array(step.end), step.reach).tolist()}


QUERIES = {query.__name__: query for query in (listing, history, audit, bulk, doubts, truth, comparison, magnet)}
