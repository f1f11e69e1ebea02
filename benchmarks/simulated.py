"""An operator who knows the truth, and works through the same functions as the app."""

from collections import Counter
from contextlib import suppress
from uuid import uuid4

import numpy as np
import shapely
from scipy.spatial import KDTree

from core.edits.delete import delete_at_fault
from core.edits.edit import Edit, erase_stretch
from core.edits.gesture import Gesture
from core.edits.mark import mark_fault
from core.edits.picking import line_near, part_of_line
from core.edits.replay import refit
from core.edits.tools import TOOLS
from core.problems import Refused
from core.repair.ends import NEAR, describe_ends, tails_of
from core.repair.oracle import OFF_CONTOUR, Oracle
from core.repair.paths import PATH_POINTS
from core.review.desk import Desk, Step
from core.review.queue import Card, Filter, Queue
from core.topology.graph import ContourGraph
from core.topology.parts import Node, places_of
from core.topology.polylines import Measured, evenly_spaced
from models.arrays import Array, distances_along, points_along, resample, true_runs

# Picking a tool and clicking twice; and along a line, one more click for so many strokes.
ACTIONS_BY_HAND, STROKES_PER_CLICK = 3, 20
LEAST_MISSED_STROKES, TRACED_STROKES = 10, 6
AUTHOR = "simulated"


class SimulatedOperator:
    def __init__(self, desk: Desk, truth: ContourGraph) -> None:
        self.desk, self.truth, self.queue = desk, truth, Queue(desk)
        self.oracle = Oracle(truth, desk.frame.stroke_px)
        self.tally: Counter[str] = Counter()

    def work(self, most_edits: int = 100_000) -> Counter[str]:
        """Take the first right proposal, or else fix the error by hand. One that will not go is skipped."""
        start, seen, tried = None, set[Node](), list[Node]()
        while self.tally["edits"] < most_edits and (cards := self.queue.cards(start, Filter(), 1, seen)):
            card, start = cards[0], cards[0].fault
            seen.add(card.fault)
            rank = next((rank for rank, offer in enumerate(card.proposals) if self._is_right(card, offer.edit)), None)
            if rank is None:
                # Where a contour is traced twice, each drawing by hand only moves the end a little, without end.
                away_px = np.hypot(*(places_of(tried) - self.desk.graph.position(card.fault)).T)
                tried.append(card.fault)
                if (away_px < self.desk.frame.stroke_px).any():
                    continue
            self.tally.update(errors=1, first=rank == 0, offered=rank is not None)
            self.tally["actions"] += ACTIONS_BY_HAND if rank is None else 1
            with suppress(Refused):
                step = (
                    Step.of(self._by_hand(card))
                    if rank is None
                    else Step(card.proposals[rank].edit, card.proposals[rank].apply)
                )
                self.queue.follow(self.desk.commit([step], uuid4().hex, "operator", AUTHOR))
                self.tally["edits"] += 1
                drawn_px = sum(stretch.length_px for stretch in step.edit.drawn) if rank is None else 0
                self.tally["actions"] += int(drawn_px / self.desk.frame.stroke_px / STROKES_PER_CLICK)
        return self.tally

    def sweep_actions(self) -> int:
        """What it would take to draw the contours that are still missing, since they raise no error."""
        stroke_px, actions = self.desk.frame.stroke_px, 0
        traced = KDTree(Measured([stretch.points for stretch in self.desk.graph.stretches.values()]).every(1)[0])
        for line in self.truth.lines():
            is_missed = traced.query(resample(line.points, stroke_px))[0] > self.oracle.match_px
            lengths = [run.stop - run.start for run in true_runs(is_missed)]
            actions += sum(ACTIONS_BY_HAND + n // STROKES_PER_CLICK for n in lengths if n >= LEAST_MISSED_STROKES)
        return actions

    def _is_right(self, card: Card, edit: Edit) -> bool:
        """What the truth cannot tell counts as right."""
        graph, oracle = self.desk.graph, self.oracle
        if edit.action == "delete":
            lines = [line for line in graph.lines(graph.ids_at(card.fault)) if line.stretches[0] in edit.erased]
            return bool(oracle.needless_lines(lines).all())
        if edit.action == "true_end":
            return bool(oracle.true_stops(describe_ends(self.desk.site, [card.fault]), np.array([False]))[0])
        if edit.action == "extend":
            return len(set(oracle.level_at(resample(edit.drawn[0].points, 2)).tolist()) - {OFF_CONTOUR}) == 1
        with graph.change(keep=False):
            for stretch in edit.erased:
                erase_stretch(graph, stretch)
            if not edit.drawn or any(graph.degree(node) != 1 for stretch in edit.drawn for node in stretch.nodes):
                return False
            tails = [tails_of(self.desk.site, [s.nodes[end] for s in edit.drawn]) for end in (0, 1)]
        return bool((oracle.right_paths(evenly_spaced([s.points for s in edit.drawn], PATH_POINTS), *tails) != 0).all())

    def _by_hand(self, card: Card) -> Edit:
        """Erase round a junction. From a loose end, draw along the true contour; or take away what is no contour."""
        graph, site, stroke_px = self.desk.graph, self.desk.site, self.desk.frame.stroke_px
        point = graph.position(card.fault)
        if card.type == "intersection":
            return TOOLS["erase"](
                site, Gesture(point + 1.5 * stroke_px * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)]), 0)
            )
        line = graph.line_ending_at(card.fault)
        if self.oracle.needless_lines([line])[0]:
            return delete_at_fault(graph, card.fault)
        course = self._course_from(card.fault)
        if len(course) < 2 and (stray_px := self.oracle.stray_px(line.points_from(card.fault))):
            span_px = (0, stray_px) if line.nodes[0] == card.fault else (line.length_px - stray_px, line.length_px)
            return Edit("erase", part_of_line(line, *span_px))
        if len(course) < 2:
            return mark_fault(graph, card.fault)
        # As with Redraw, whatever was traced along that course gives way.
        return refit(graph, TOOLS["draw"](site, Gesture(np.vstack([point, course]), 0.01)), stroke_px)

    def _course_from(self, end: Node) -> Array:
        """Along the true contour, to the next loose end on it, to where it is traced again, or to where it stops."""
        graph, stroke_px = self.desk.graph, self.desk.frame.stroke_px
        tail = tails_of(self.desk.site, [end])[0]
        behind, here = (line_near(self.truth, point, 2 * stroke_px) for point in (tail[NEAR + 1], tail[0]))
        if not behind or not here or behind.line is not here.line:
            return np.empty((0, 2))
        length_px, is_ring = distances_along(here.line.points)[-1], here.line.nodes[0] == here.line.nodes[1]
        along = here.along_px + np.sign(here.along_px - behind.along_px) * np.arange(stroke_px, length_px, stroke_px)
        course = points_along(
            here.line.points, along % length_px if is_ring else along[(along > 0) & (along < length_px)]
        )
        if not len(course):
            return course
        ids = graph.ids_near(course, stroke_px)
        nodes = {node for key in ids for node in graph.stretches[key].nodes}
        others = graph.positions(node for node in nodes if node != end and graph.degree(node) == 1)
        gaps_px = np.hypot(*(course[:, None] - others).T).T
        is_met = (gaps_px < 1.3 * stroke_px).any(axis=1)
        met = int(is_met.argmax()) if is_met.any() else len(course)
        # A line that comes in from the side has no end to aim for.
        traced = shapely.MultiLineString([graph.stretches[key].shape for key in ids])
        runs = true_runs(shapely.dwithin(traced, shapely.points(course[:met]), 0.7 * stroke_px))
        if resumed := next((run.start + 1 for run in runs if run.start and run.stop - run.start >= TRACED_STROKES), 0):
            foot = shapely.get_coordinates(shapely.shortest_line(traced, shapely.points(course[resumed])))[0]
            return np.vstack([course[: max(resumed - 1, 1)], foot])
        return np.vstack([course[:met], others[gaps_px[met].argmin()]]) if is_met.any() else course
