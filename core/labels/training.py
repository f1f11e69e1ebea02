"""Training a model on labels, and putting it to the test."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from core.extraction import ModelFile
from core.files import check_writable, free_name, write_whole
from core.labels.examples import cut_examples, lesson_of_pair, lesson_of_sheet
from core.labels.trial import hold_out, try_models
from core.labels.trust import count_labels
from core.problems import Problem
from core.progress import Progress
from core.scans.display import as_jpeg
from core.store.models import TrainedModel, model_names, model_path, picture_path, register, store_curve, weights_of
from core.store.sheets import all_sheets
from core.store.workspace import Workspace
from core.topology.errors import Rules
from models.methods import Method

CURVE_POINTS = 100
LEAST_POINT_S = 0.5


def train_model(
    workspace: Workspace,
    parent: str,
    minutes: float,
    progress: Progress,
    pairs: Sequence[tuple[Path, Path]] = (),
    out: Path | None = None,
    device: str = "auto",
    method: Method | None = None,
    rules: Rules | None = None,
) -> TrainedModel:
    """Learn from the pairs of scan and truth, or else from the workspace's labels.

    The workspace keeps the new model, but does not start using it.
    """
    # Imported here, so that the web process never loads torch.
    from models.finetune import fit

    old, method = ModelFile.read(weights_of(parent, workspace)), method or Method()
    if out:
        check_writable(out, [old.path, *(path for pair in pairs for path in pair)])
    progress(0, "Gathering labels")
    old_predictor = old.predictor(device)
    if pairs:
        lessons = [lesson_of_pair(scan, truth, rules or Rules()) for scan, truth in pairs]
        data = ", ".join(scan.name for scan, _ in pairs)
    else:
        sheets = [sheet for sheet in all_sheets(workspace) if sheet.status != "new"]
        lessons = [lesson_of_sheet(sheet) for sheet in sheets]
        data = f"{sum(map(count_labels, sheets))} labels from {', '.join(sheet.name for sheet in sheets)}"
    taught, tested = hold_out([lesson for lesson in lessons if lesson.area.area])
    examples = [example for lesson in taught for _, example in cut_examples(lesson, method)]
    if not examples:
        raise Problem("There are no labels to learn from yet: fix some errors first, or give --pair.")

    curve = _Curve(workspace, minutes, progress)
    try:
        new = ModelFile(Path("new model"), fit(method, old.content, examples, 60 * minutes, device, curve.add))
    except ValueError as error:
        raise Problem(str(error)) from error
    if out:
        write_whole(out, new.content)
    progress(0.95, "Comparing with the old model")
    figures, verdict, pictures = try_models(tested, old_predictor, new.predictor(device))

    with workspace.transaction():
        taken = model_names(workspace)
        model = TrainedModel(
            name=free_name(f"model-{len(taken)}", taken),
            parent=parent,
            method=method,
            trained_at=datetime.now(UTC),
            minutes=minutes,
            data=data,
            curve=curve.points,
            figures=figures,
            verdict=verdict,
            picture_count=len(pictures),
        )
        write_whole(model_path(workspace, model.name), new.content)
        for index, picture in enumerate(pictures):
            write_whole(picture_path(workspace, model.name, index), as_jpeg(picture))
        register(workspace, model)
    return model


class _Curve:
    """The mean loss over each small part of the run, kept where the page can watch it."""

    def __init__(self, workspace: Workspace, minutes: float, progress: Progress) -> None:
        self.workspace, self.minutes, self.progress = workspace, minutes, progress
        self.points: list[tuple[float, float]] = []
        self._losses: list[float] = []
        self._noted_at = time.monotonic()
        store_curve(workspace, self.points)

    def add(self, share: float, loss: float) -> None:
        self.progress(0.95 * share, "Learning")
        self._losses.append(loss)
        if share == 1 or time.monotonic() - self._noted_at > max(60 * self.minutes / CURVE_POINTS, LEAST_POINT_S):
            self.points.append((round(share * self.minutes, 3), round(float(np.mean(self._losses)), 4)))
            self._losses, self._noted_at = [], time.monotonic()
            store_curve(self.workspace, self.points)
