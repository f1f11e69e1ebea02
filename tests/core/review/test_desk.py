from uuid import uuid4

import numpy as np
import pytest

from core.edits.gesture import Gesture
from core.edits.tools import TOOLS
from core.problems import Refused
from core.review import history
from core.review.bulk import accept_bulk, plan_bulk
from core.review.desk import Desk, Step
from core.review.magnet import follow_ink
from core.review.queue import Filter, Queue
from core.review.sweep import find_doubts, screens
from core.store import log
from tests.shapes import Outline, slope_with_gap, wave


def key():
    return uuid4().hex


def use(desk, tool, *points, author="ann", batch=None):
    edit = TOOLS[tool](desk.site, Gesture(np.array(points, float), 9))
    return desk.commit([Step.of(edit)], batch or key(), "operator", author)


def reopened(desk):
    return Desk(desk.sheet.workspace, desk.sheet.id)


def test_one_proposal_settles_both_ends_and_is_stored_at_once(desk_of):
    desk = desk_of(slope_with_gap())
    (card,) = Queue(desk).cards(None, Filter(), 5)
    desk.commit([Step(card.proposals[0].edit, card.proposals[0].apply)], key(), "operator", "ann")
    stored = reopened(desk)
    assert (stored.sheet.open_errors, stored.sheet.fixes, stored.sheet.status) == (0, 1, "in_review")
    assert len(stored.graph.lines()) == 9


def test_a_resent_batch_is_ignored(desk_of):
    desk, batch = desk_of(slope_with_gap()), key()
    use(desk, "draw", (50, 10), (90, 10), batch=batch)
    use(desk, "draw", (50, 10), (90, 10), batch=batch)
    assert desk.sheet.fixes == 1


def test_a_proposal_made_stale_by_a_neighbour_is_refused(desk_of):
    desk = desk_of(slope_with_gap())
    proposal = Queue(desk).cards(None, Filter(), 1)[0].proposals[0]
    use(desk, "draw", (200, 130), (200, 155))
    before = Outline(desk.graph)
    with pytest.raises(Refused, match="in the way"):
        desk.commit([Step(proposal.edit, proposal.apply)], key(), "operator", "ann")
    assert Outline(desk.graph) == Outline(reopened(desk).graph) == before


def test_a_proposal_to_delete_follows_a_cut_far_away(desk_of):
    desk = desk_of([[(40, 150), (1160, 150)]], width=1200)
    queue = Queue(desk)
    (fault,) = [node for node in desk.inspector.faults if desk.graph.position(node)[0] == 40]
    queue.proposals_for([fault])
    queue.follow(use(desk, "cut", (900, 150)))
    (deletion,) = [proposal for proposal in queue.proposals_for([fault])[fault] if proposal.edit.action == "delete"]
    assert deletion.edit.shape.bounds[2] < 900


def test_a_blocked_join_is_gone_when_its_error_reaches_the_front_or_a_bulk_plan(desk_of):
    desk = desk_of(slope_with_gap())
    shown, planned = Queue(desk), Queue(desk)
    (card,), _ = (queue.cards(None, Filter(), 1) for queue in (shown, planned))
    assert card.proposals[0].edit.action == "join"
    change = use(desk, "draw", (200, 135), (200, 150))
    for queue in (shown, planned):
        queue.follow(change)
    for proposal in (*shown.cards(card.fault, Filter(), 1)[0].proposals, *plan_bulk(planned, 0)):
        desk.graph.take_back(proposal.apply(desk.graph))
        assert not any(map(card.proposals[0].edit.shape.equals, (stretch.shape for stretch in proposal.edit.drawn)))


def test_undo_and_redo_walk_the_same_states(desk_of):
    desk = desk_of(slope_with_gap())
    states = [Outline(desk.graph)]
    for x in (50, 100, 150):
        use(desk, "cut", (x, 60))
        states.append(Outline(desk.graph))
    for verb, expected in ((history.undo, states[-2::-1]), (history.redo, states[1:]), (history.undo, states[-2::-1])):
        for state in expected:
            verb(desk, key(), "ann")
            assert Outline(reopened(desk).graph) == state
        with pytest.raises(Refused, match="nothing"):
            verb(desk, key(), "ann")


def test_undo_takes_back_only_ones_own(desk_of):
    desk = desk_of(slope_with_gap())
    use(desk, "cut", (50, 60), author="ann")
    use(desk, "cut", (50, 90), author="bo")
    history.undo(desk, key(), "ann")
    assert [entry.author for entry in log.entries(desk.sheet, "is_active AND reverts IS NULL")] == ["bo"]


def test_an_edit_that_a_later_one_rests_on_cannot_be_reverted(desk_of):
    desk = desk_of(slope_with_gap())
    use(desk, "draw", (50, 8), (90, 8))
    use(desk, "draw", (90, 8), (130, 8))
    first, second = log.entries(desk.sheet, "origin = 'operator'")
    with pytest.raises(Refused, match="rests on"):
        history.revert(desk, first.id, key(), "ann")
    history.revert(desk, second.id, key(), "ann")
    history.revert(desk, first.id, key(), "ann")
    assert desk.sheet.fixes == 0


def test_a_bulk_acceptance_is_one_step_to_undo(desk_of):
    desk = desk_of([*slope_with_gap()[1:], wave(30, 0, 90), wave(30, 102, 400)])
    before = Outline(desk.graph)
    accept_bulk(desk, plan_bulk(Queue(desk), 0.5), key(), "ann")
    assert desk.sheet.open_errors == 0
    history.undo(desk, key(), "ann")
    assert Outline(desk.graph) == before


def test_skipped_errors_come_back_last_with_their_note(desk_of):
    desk = desk_of([[(50, 50), (350, 250)]])
    queue = Queue(desk)
    first, second = sorted(desk.inspector.faults)
    queue.postpone([first], "a quarry?", "Ada")
    cards = Queue(reopened(desk)).cards(None, Filter(state="flagged"), 5)
    assert [(card.fault, card.note) for card in cards] == [(first, "a quarry?")]
    assert queue.cards(None, Filter(), 5)[0].fault == second


def test_a_sheet_with_errors_cannot_be_done(desk_of):
    with pytest.raises(Refused):
        desk_of(slope_with_gap()).set_status("done")


def test_the_magnet_follows_the_ink(desk_of):
    missed = wave(150)
    desk = desk_of([wave(120), wave(180)], ink=[wave(120), missed, wave(180)])
    path = follow_ink(desk, missed[5], missed[70], 5)
    assert np.abs(path[:, 1] - np.interp(path[:, 0], *missed.T)).max() < 1


def test_the_sweep_shows_ink_without_a_line_and_a_line_without_ink(desk_of):
    desk = desk_of([wave(50), wave(90), wave(250)], ink=[wave(50), wave(90), wave(150)])
    missed, bare = find_doubts(desk, screens(desk.frame)[0])
    assert {round(shape[:, 1].mean(), -1) for shape in missed} == {150}
    assert {round(shape[:, 1].mean(), -1) for shape in bare} == {250}
