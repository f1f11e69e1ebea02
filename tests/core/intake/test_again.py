import numpy as np
import shapely

from core.intake import again
from core.intake.again import extract_again, go_back
from core.problems import Refused
from core.review import history
from core.review.desk import Desk
from core.settings import Settings
from core.store.notices import stored_notices
from tests.core.review.test_desk import use
from tests.shapes import Outline, wave

SLOPE = [wave(y) for y in range(30, 290, 30)]


def current(desk):
    return Desk(desk.sheet.workspace, desk.sheet.id)


def is_on_a_line(desk, x, y):
    return Outline(desk.graph).shape.dwithin(shapely.Point(x, y), 2)


def test_every_edit_and_mark_outlives_a_new_extraction_and_the_step_can_be_undone(desk_of):
    desk = desk_of(SLOPE)
    use(desk, "delete", SLOPE[2][50])
    use(desk, "draw", (100, 285), (200, 290))
    use(desk, "true_end", (100, 285))
    use(desk, "area", (300, 200), (350, 200), (350, 260))
    use(desk, "redraw", SLOPE[5][20], SLOPE[5][25] + (0, 12), SLOPE[5][30])
    before = Outline(desk.graph)

    extract_again(desk.sheet, Settings())
    fresh = current(desk)
    assert fresh.details.scale and fresh.graph.marks >= before.marks
    assert not is_on_a_line(fresh, *SLOPE[2][50]) and not is_on_a_line(fresh, *SLOPE[5][25])
    assert is_on_a_line(fresh, 150, 287.5) and is_on_a_line(fresh, *SLOPE[5][25] + (0, 12))
    assert (fresh.sheet.fixes, fresh.sheet.open_errors) == (5, desk.sheet.open_errors)

    go_back(fresh.sheet)
    assert Outline(current(desk).graph) == before


def test_what_is_done_on_the_new_lines_comes_back_with_the_old(desk_of):
    desk = desk_of(SLOPE)
    use(desk, "delete", SLOPE[2][50])
    extract_again(desk.sheet, Settings())
    history.undo(fresh := current(desk), "a key", "ann")
    use(fresh, "delete", SLOPE[4][50])
    go_back(fresh.sheet)
    assert [is_on_a_line(current(desk), *SLOPE[index][50]) for index in (2, 4)] == [True, False]


def test_a_fix_that_cannot_apply_is_queued_and_tried_again_next_time(desk_of, monkeypatch):
    def refuse(*_):
        raise Refused

    desk = desk_of(SLOPE)
    use(desk, "draw", (100, 285), (200, 290))
    with monkeypatch.context() as patched:
        patched.setattr(again, "refit", refuse)
        extract_again(desk.sheet, Settings())
    assert [notice.type for notice in stored_notices(desk.sheet)] == ["misfit"]
    extract_again(current(desk).sheet, Settings())
    assert is_on_a_line(current(desk), 150, 287.5) and not stored_notices(desk.sheet)


def test_a_join_whose_lines_are_gone_is_queued(desk_of):
    desk = desk_of([*SLOPE, [(60, 287), (150, 287)], [(180, 287), (260, 287)]], ink=SLOPE, height=330)
    use(desk, "join", (150, 287), (180, 287))
    extract_again(desk.sheet, Settings())
    faults = current(desk).graph.positions(current(desk).inspector.faults)
    assert np.allclose(sorted(faults.tolist()), [(150, 287), (180, 287)])
