"""Finding and reading the numbers that the network has marked as contour labels."""

import cv2
import numpy as np

from core.relief.clues import PrintedNumber
from core.scans.reader import Scan
from core.tracing.evidence import Evidence
from models.arrays import Array
from models.ink import Ink
from models.numerals.strips import NumberBox, straightened
from models.prediction import DETAIL_CELL_PX, NUMBER

LEAST_AREA_CELLS = 6
MARKED = 100
LEAST_CHANCE = 0.3


def read_printed_numbers(scan: Scan, evidence: Evidence, ink: Ink | None) -> list[PrintedNumber]:
    # Imported here, so that the web process never loads torch.
    from models.numerals.reader import read_numbers

    boxes = _boxes(evidence.prediction.details[..., NUMBER] > MARKED, DETAIL_CELL_PX / evidence.scale)
    boxes = [box for box in boxes if (box.centre < (scan.width, scan.height)).all()]
    return [
        PrintedNumber(
            centre=box.centre.tolist(),
            heading=box.heading.tolist(),
            length_px=box.length_px,
            height_px=box.height_px,
            readings=readings,
        )
        for box, readings in zip(boxes, read_numbers([_strip(scan, box) for box in boxes], ink), strict=True)
        if max(readings.values(), default=0) > LEAST_CHANCE
    ]


def _boxes(is_number: Array, cell_px: float) -> list[NumberBox]:
    """The rectangle with the same moments as each blob."""
    boxes = []
    for outline in cv2.findContours(is_number.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0][::-1]:
        moments = cv2.moments(outline)
        if (area := moments["m00"]) < LEAST_AREA_CELLS:
            continue
        spread = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]) / area
        variances, axes = np.linalg.eigh(spread)
        # An outline runs through the middles of its cells, so it is one cell short.
        height_px, length_px = (np.sqrt(12 * np.abs(variances)) + 1) * cell_px
        centre = (np.array([moments["m10"], moments["m01"]]) / area + 0.5) * cell_px
        boxes.append(NumberBox(centre, axes[:, 1], float(length_px), float(height_px)))
    return boxes


def _strip(scan: Scan, box: NumberBox) -> Array:
    reach_px = int(max(box.length_px, 3.2 * box.height_px))
    corner = np.maximum(box.centre.astype(int) - reach_px, 0)
    window = scan.read(corner[0], corner[1], 2 * reach_px, 2 * reach_px)
    return straightened(window, box._replace(centre=box.centre - corner))
