"""Fine-tuning a model on labels."""

import shutil
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from core.extraction import load_predictor
from core.files import check_writable, free_name, written_whole
from core.labels.examples import examples_of_pair, examples_of_sheet
from core.labels.trust import count_labels
from core.problems import Problem
from core.progress import Progress
from core.store.models import TrainedModel, model_names, model_path, register, weights_of
from core.store.sheets import all_sheets
from core.store.workspace import Workspace


def train_model(
    workspace: Workspace,
    parent: str,
    minutes: float,
    progress: Progress,
    pairs: Sequence[tuple[Path, Path]] = (),
    out: Path | None = None,
    device: str = "auto",
) -> TrainedModel:
    """Learn from the pairs of scan and truth, or else from the workspace's labels.

    The workspace keeps the new model, but does not start using it.
    """
    # Imported here, so that the web process never loads torch.
    from models.finetune import finetune

    weights = weights_of(parent, workspace)
    if out:
        check_writable(out, [weights, *(path for pair in pairs for path in pair)])
    progress(0, "Gathering labels")
    predict = load_predictor(weights, device)
    if pairs:
        examples = [example for scan, truth in pairs for example in examples_of_pair(scan, truth, predict)]
        data = ", ".join(scan.name for scan, _ in pairs)
    else:
        sheets = [sheet for sheet in all_sheets(workspace) if sheet.status != "new"]
        examples = [example for sheet in sheets for example in examples_of_sheet(sheet, predict)]
        data = f"{sum(map(count_labels, sheets))} labels from {', '.join(sheet.name for sheet in sheets)}"
    if not examples:
        raise Problem("There are no labels to learn from yet: fix some errors first, or give --pair.")

    unnamed = model_path(workspace, uuid4().hex)
    with written_whole(unnamed) as scratch:
        finetune(weights, examples, 60 * minutes, device, scratch, lambda share: progress(share, "Learning"))
        if out:
            with written_whole(out) as copy:
                shutil.copyfile(scratch, copy)
    with workspace.transaction():
        taken = model_names(workspace)
        name = free_name(f"model-{len(taken)}", taken)
        model = TrainedModel(name=name, parent=parent, trained_at=datetime.now(UTC), minutes=minutes, data=data)
        unnamed.replace(model_path(workspace, name))
        register(workspace, model)
    return model
