import numpy as np
import pytest
import rasterio
import shapely
from PIL import Image

from core.extraction import load_predictor
from core.labels.chips import write_chips
from core.labels.examples import cut_examples, lesson_of_pair, lesson_of_sheet
from core.labels.training import train_model
from core.labels.trial import hold_out, try_models, verdict
from core.labels.trust import trusted_area
from core.progress import unreported
from core.review import history
from core.review.bulk import accept_bulk, plan_bulk
from core.review.queue import Queue
from core.review.sweep import set_reviewed
from core.store.models import Figures, default_model, trained_models
from core.topology.errors import Rules
from models.examples import centreline_mask
from models.methods import Method
from models.prediction import SHIPPED_WEIGHTS
from tests.core.review.test_desk import use
from tests.shapes import UTM, slope_with_gap, wave, write_lines, write_scan

GAP, FAR = shapely.Point(200, 142.3), shapely.Point(60, 60)
SLOPE = [wave(y, 0, 800) for y in range(20, 290, 14)]


def test_a_fix_vouches_only_for_itself_and_undo_withdraws_it(desk_of):
    desk = desk_of(slope_with_gap())
    use(desk, "join", (190, 143), (210, 142))
    area = trusted_area(desk)
    assert area.contains(GAP) and area.area < 500
    history.undo(desk, "a key", "ann")
    assert trusted_area(desk).is_empty


def test_fixes_that_nobody_looked_at_are_no_labels(desk_of):
    desk = desk_of(slope_with_gap())
    assert accept_bulk(desk, plan_bulk(Queue(desk), 0), "a key", "ann").edits
    assert trusted_area(desk).is_empty


def test_a_reviewed_screen_is_trusted_except_round_its_open_errors(desk_of):
    desk = desk_of(slope_with_gap())
    set_reviewed(desk, 0, True, "ann")
    assert trusted_area(desk).contains(FAR) and not trusted_area(desk).contains(GAP)


def test_a_deleted_line_is_a_hard_negative_in_the_chips(desk_of, tmp_path):
    desk = desk_of([wave(100), wave(200)])
    use(desk, "delete", wave(100)[9])
    assert write_chips(desk.sheet, tmp_path / "chips") == 4

    def at(kind, point):
        with rasterio.open(tmp_path / "chips" / kind / "sheet.0_0.tif") as chip:
            return int(next(chip.sample([UTM.to_map(point)]))[-1])

    assert (at("mask", wave(100)[9]), at("weight", wave(100)[9])) == (0, 1) and at("image", wave(100)[9]) < 100
    assert (at("mask", wave(200)[9]), at("weight", wave(200)[9])) == (1, 0)
    history.undo(desk, "a key", "ann")
    assert write_chips(desk.sheet, tmp_path / "chips") == 0 and not list(tmp_path.glob("chips/*/*"))


def test_a_pair_teaches_only_where_its_truth_is(tmp_path):
    scan, truth = (
        write_scan(tmp_path / "a.tif", SLOPE, 800),
        write_lines(tmp_path / "a.gpkg", [line[:80] for line in SLOPE]),
    )
    area = lesson_of_pair(scan, truth, Rules()).area
    assert area.contains(FAR) and area.bounds[2] < 330


@pytest.mark.parametrize("is_inverted", [False, True])
def test_a_mask_is_truth_too(tmp_path, is_inverted):
    Image.fromarray((centreline_mask((300, 800), SLOPE, 3) > 127) ^ is_inverted).save(tmp_path / "mask.png")
    lesson = lesson_of_pair(write_scan(tmp_path / "a.tif", SLOPE, 800), tmp_path / "mask.png", Rules())
    assert len(lesson.graph.lines()) == len(SLOPE)
    assert {example.image.shape for _, example in cut_examples(lesson, Method("contour-paper"))} == {(500, 500, 3)}


def test_what_is_held_out_is_never_taught_and_a_model_is_like_itself(tmp_path):
    lesson = lesson_of_pair(
        write_scan(tmp_path / "a.tif", SLOPE, 800), write_lines(tmp_path / "a.gpkg", SLOPE), Rules()
    )
    (taught,), (tested,) = hold_out([lesson])
    assert taught.area.disjoint(tested.area) and tested.area.area == pytest.approx(lesson.area.area / 4, rel=0.1)
    predict = load_predictor(SHIPPED_WEIGHTS, "cpu")
    (old, new), outcome, pictures = try_models([tested], predict, predict)
    assert old == new and (outcome, len(pictures)) == ("alike", 1)
    assert old.errors == 0 and min(old.completeness, old.correctness) > 0.98 and min(old.f1, old.dice) > 0.8


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"errors": 10}, "better"),
        ({"errors": 10, "completeness": 0.9}, "worse"),
        ({"wrong_joins": 9}, "worse"),
        ({"errors": 39}, "alike"),
    ],
)
def test_verdicts(changes, expected):
    old = Figures(
        errors=40, wrong_joins=0, completeness=0.98, correctness=0.98, dice=0.9, precision=0.9, recall=0.9, f1=0.9
    )
    assert verdict(old, old.model_copy(update=changes)) == expected


def test_one_label_is_too_few_to_tell_and_the_default_stays(desk_of, workspace):
    use(desk := desk_of(slope_with_gap()), "join", (190, 143), (210, 142))
    model = train_model(workspace, "shipped", 0.01, unreported)
    assert (model.verdict, model.parent, model.data) == ("unclear", "shipped", "1 labels from sheet")
    assert trained_models(workspace) == [model] and default_model(workspace) == "shipped"
    assert np.isfinite(model.curve).all() and lesson_of_sheet(desk.sheet).area.contains(GAP)
