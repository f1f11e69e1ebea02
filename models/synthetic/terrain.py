"""Ground to draw: procedural, or cut from elevation models."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt, gaussian_filter1d
from skimage.measure import find_contours

from models.arrays import Array, unit, values_at
from models.synthetic.chance import Dice
from models.synthetic.style import Style

CELL_PX = 2


@dataclass
class Terrain:
    """Heights in contour intervals, so that contours lie on whole numbers."""

    heights: Array
    gradient: Array  # intervals per pixel, as (x, y)
    valleys: list[Array]  # their floors, where they are known
    water: Array  # lakes and rivers

    def spacing_px(self, points: Array) -> Array:
        return 1 / np.maximum(np.hypot(*values_at(self.gradient, points, CELL_PX).T), 1e-4)

    def downhill(self, points: Array) -> Array:
        return -unit(values_at(self.gradient, points, CELL_PX))

    def raise_by(self, intervals: Array) -> None:
        self.heights = self.heights + intervals
        self.gradient = _gradient(self.heights)

    def streams(self, springs: Array, steps: int) -> list[Array]:
        """Follow the slope down from each spring; momentum keeps a stream on its valley floor."""
        path, flow = [springs], self.downhill(springs)
        for _ in range(steps):
            flow = 0.6 * flow + 0.4 * self.downhill(path[-1])
            path.append(path[-1] + 4 * flow)
        return list(gaussian_filter1d(np.stack(path, axis=1), 1.2, axis=1, mode="nearest"))


def level_lines(field: Array, level: float) -> list[Array]:
    """In pixels, for a field on the terrain's cells."""
    return [(cells[:, ::-1] + 0.5) * CELL_PX for cells in find_contours(field, level)]


def load_elevation_models(folder: Path) -> list[Array]:
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)  # it warns of each geo tag
    models = []
    for path in sorted(folder.glob("*.tif")):
        heights = np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED), np.float32)
        void = ~(np.abs(heights) < 9000)
        nearest = distance_transform_edt(void, return_distances=False, return_indices=True)
        models.append(heights[tuple(nearest)])
    return models


def make_terrain(dice: Dice, shape_px: tuple[int, int], style: Style, elevation_models: Sequence[Array]) -> Terrain:
    """Ground whose steeper slopes have contours the style's spacing apart."""
    shape, spacing_px = (shape_px[0] // CELL_PX, shape_px[1] // CELL_PX), style.spacing_px
    valleys: list[Array] = []
    if spacing_px < 14 and dice.chance(0.1):
        heights = _lone_hills(dice, shape, spacing_px)
    elif spacing_px > 30 and dice.chance(0.45 if style.ink_tells else 0.1):
        heights = _fan(dice, shape, spacing_px * dice.uniform(1, 3))
    else:
        heights, valleys = _hills(dice, shape, spacing_px, elevation_models)
    water = np.zeros(shape, bool)
    if dice.chance(0.2):
        water = _waters(dice, shape)
        if dice.chance(0.8):  # otherwise the contours stop at the shore
            heights, valleys = _with_banks(dice, heights, water, spacing_px), []
    if spacing_px < 16 and dice.chance(0.42):
        steepened = heights * dice.uniform(1, 1.6)
        heights = _eased(steepened, max(2.9, style.stroke_px * dice.uniform(1.1, 1.5) + dice.uniform(0.6, 1.4)))
    return Terrain(heights, _gradient(heights), valleys, water)


def _hills(
    dice: Dice, shape: tuple[int, int], spacing_px: float, elevation_models: Sequence[Array]
) -> tuple[Array, list[Array]]:
    """Heights, and the floors of the valleys where they are known."""
    valleys: list[Array] = []
    if dice.chance(0.35):
        heights, valleys = _erode(dice, shape, spacing_px)
    elif elevation_models and dice.chance(0.5):
        heights = _cut_from_model(dice, shape, dice.pick(elevation_models))
    else:
        heights = _invent(dice, shape, spacing_px)
    heights = (heights - heights.mean()) / (heights.std() + 1e-6)
    if dice.chance(0.25):  # a cliff band
        heights += dice.uniform(0.1, 0.4) * np.tanh((heights - dice.normal()) / 0.12)
    if dice.chance(0.15):  # a plain at the foot of the hills
        heights = np.logaddexp(4 * heights, dice.normal(0, 2)) / 4 + 0.06 * heights
    gradient = _gradient(heights)
    steep = np.quantile(np.hypot(gradient[::3, ::3, 0], gradient[::3, ::3, 1]), 0.8)
    scale = np.float32(1 / (max(steep, 1e-4) * spacing_px))
    heights = heights * scale + dice.uniform(0, 5)
    if spacing_px > 14 and dice.chance(0.55):  # on gentle ground, the least unevenness makes a contour wander
        cell = dice.log_uniform(3, 12)
        heights += dice.field(shape, cell) * min(0.22, cell * dice.uniform(0.3, 0.9) / spacing_px)
    if dice.chance(0.3):
        heights += _knolls(dice, np.hypot(gradient[..., 0], gradient[..., 1]) * scale)
    return heights, valleys


def _gradient(heights: Array) -> Array:
    return np.dstack([np.gradient(heights, CELL_PX, axis=axis) for axis in (1, 0)])


def _eased(heights: Array, least_spacing_px: float) -> Array:
    """A draughtsman spreads out contours that would merge, so that they run in even bundles, barely apart."""
    for blur in (1, 1.5, 2, 2.5, 3, 4, 5, 6):
        crowding = cv2.magnitude(*cv2.split(_gradient(heights))) * least_spacing_px
        share = cv2.GaussianBlur(np.clip(8 * (crowding - 1), 0, 1), (0, 0), blur)
        heights = heights + share * (cv2.GaussianBlur(heights, (0, 0), blur) - heights)
    return heights


def _waters(dice: Dice, shape: tuple[int, int]) -> Array:
    if dice.chance(0.6):
        return dice.patches(shape, dice.log_uniform(10, 40), dice.uniform(0.03, 0.15))
    dry = (dice.field(shape, 110) + 0.15 * dice.field(shape, 18) > 0).view(np.uint8)
    to_midstream = cv2.distanceTransform(dry, cv2.DIST_L2, 0) + cv2.distanceTransform(1 - dry, cv2.DIST_L2, 0)
    return np.asarray(to_midstream < dice.uniform(2, 6) * (1 + 0.2 * dice.field(shape, 25)))


def _with_banks(dice: Dice, heights: Array, water: Array, spacing_px: float) -> Array:
    """Bring the ground down to the water, so that contours run along the shore and look like it."""
    inland_px = CELL_PX * cv2.distanceTransform((~water).view(np.uint8), cv2.DIST_L2, 0).clip(max=1e4)
    bank_spacing_px = dice.log_uniform(1 + 0.7 * min(spacing_px, 8), min(1.5 * spacing_px, 25))
    banks = cv2.GaussianBlur(inland_px, (0, 0), 1.5) / bank_spacing_px * np.exp(0.3 * dice.field(water.shape, 30))
    level = np.floor(np.quantile(heights, 0.3)) + dice.uniform(0.3, 0.8)
    above = np.logaddexp(heights - level, 0) + 0.3
    return np.asarray(level + above * np.tanh(banks / above), np.float32)


def _lone_hills(dice: Dice, shape: tuple[int, int], spacing_px: float) -> Array:
    """On a plain that has no contour at all."""
    is_hill = dice.patches(shape, dice.log_uniform(25, 70), dice.uniform(0.08, 0.35))
    inside_px = CELL_PX * cv2.distanceTransform(is_hill.view(np.uint8), cv2.DIST_L2, 0)
    slopes = np.exp(0.2 * dice.field(shape, 30)) / (spacing_px * dice.uniform(1.1, 1.7))
    return np.asarray(
        cv2.GaussianBlur(inside_px, (0, 0), dice.uniform(1.5, 4)) * slopes + 0.4 + 0.03 * dice.field(shape, 60)
    )


def _fan(dice: Dice, shape: tuple[int, int], spacing_px: float) -> Array:
    """An even slope, whose contours run as straight as roads."""
    (rows, columns), uphill = np.indices(shape, np.float32), dice.heading()
    along = columns * uphill[0] + rows * uphill[1]
    for cell in (160, 50, 16):
        along += cell * dice.log_uniform(0.01, 0.14) * dice.field(shape, cell)
    return np.asarray(along * CELL_PX / spacing_px + dice.uniform(0, 5), np.float32)


def _knolls(dice: Dice, steepness: Array) -> Array:
    """Bumps on gentle ground, which give small rings."""
    radius = dice.uniform(2.5, 6)
    peaks = (dice.random(steepness.shape) < 1 / 2500) & (steepness < 1 / (7 * radius))
    return cv2.GaussianBlur(peaks * np.float32(7 * radius**2), (0, 0), radius)


def _cut_from_model(dice: Dice, shape: tuple[int, int], model: Array) -> Array:
    zoom = dice.log_uniform(1.2, 9)
    cos, sin = dice.heading() / zoom
    left, top = dice.uniform(0.2, 0.8, 2) * model.shape[::-1]
    placement = np.array([[cos, -sin, left], [sin, cos, top]], float)
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    cut = cv2.warpAffine(model, placement, shape[::-1], flags=flags, borderMode=cv2.BORDER_REFLECT)
    return cv2.GaussianBlur(cut, (0, 0), zoom * dice.uniform(0.4, 1.1))


def _erode(dice: Dice, shape: tuple[int, int], spacing_px: float) -> tuple[Array, list[Array]]:
    """A slope cut by branching valleys with sharp floors, between round spurs."""
    uphill = dice.heading()
    apart = max(dice.log_uniform(10, 90), spacing_px * dice.uniform(0.8, 2))
    reach, step = np.hypot(*shape), max(apart / 6, 2.5)
    free, valleys = np.ones(shape, np.uint8), []
    # Each valley runs down from a spring until it meets an older one.
    for spring in dice.uniform(0, 1, (int(2 * shape[0] * shape[1] / apart**2) + 2, 2)) * shape[::-1]:
        left, top = np.maximum(spring - apart * 0.45, 0).astype(int)
        if not free[top : int(top + apart * 0.9), left : int(left + apart * 0.9)].all():
            continue
        turns = dice.normal(0, 0.55) + 0.35 * dice.field((1, int(reach / step)), 4)[0]
        angles = np.arctan2(-uphill[1], -uphill[0]) + np.clip(turns, -1.2, 1.2)
        path = spring + np.cumsum(step * np.column_stack([np.cos(angles), np.sin(angles)]), axis=0)
        met = np.flatnonzero(values_at(cv2.erode(free, np.ones((3, 3))), path) == 0)
        path = path[: met[0] + 2] if len(met) else path
        cv2.polylines(free, [((path - 0.5) * 16).astype(np.int32)], False, 0, 1, cv2.LINE_8, 4)
        valleys.append(path * CELL_PX)
    distance = cv2.GaussianBlur(cv2.distanceTransform(free, cv2.DIST_L2, 0), (0, 0), 0.6)
    distance = np.minimum(distance, reach)
    rounded = cv2.GaussianBlur(distance, (0, 0), min(apart / 7, 12))
    distance += (rounded - distance) * np.tanh(distance * 5 / apart) ** 2
    sides = apart * np.tanh(distance / (apart * dice.uniform(0.4, 1.5)))
    rows, columns = np.indices(shape, np.float32)
    heights = columns * uphill[0] + rows * uphill[1] + dice.uniform(0.6, 3) * sides
    heights += 14 * dice.field(shape, 60) + dice.uniform(0, 1.5) * dice.field(shape, 9)
    return heights.astype(np.float32), valleys


def _invent(dice: Dice, shape: tuple[int, int], spacing_px: float) -> Array:
    rows, columns = np.indices(shape, np.float32)
    tilt = dice.heading().astype(np.float32)
    downslope = columns * tilt[0] + rows * tilt[1]
    heights = downslope * dice.uniform(0, 1.6)
    cell, slope = dice.uniform(50, 130), 1.0
    finest, fading = dice.log_uniform(4, 30), dice.uniform(0.45, 0.85)
    while cell > finest:
        heights += slope * cell * 0.6 * dice.field(shape, cell)
        cell, slope = cell / 2.1, slope * fading
    for _ in range(dice.integers(0, 3)):
        # The zero lines of a noise field make sharp valleys; stretched, they run down the slope.
        cell = max(dice.log_uniform(7, 70), spacing_px * 0.5)
        stretch = dice.uniform(1, 4)
        across = rows * tilt[0] - columns * tilt[1] + 0.2 * cell * dice.field(shape, cell * 1.3)
        noise = cv2.remap(
            dice.field(shape, cell), across, downslope / stretch, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT
        )
        depth = np.clip(0.7 + 0.5 * dice.field(shape, 80), 0, None) * dice.uniform(0.25, 0.9)
        heights += depth * cell * 0.6 * np.tanh(1.4 * np.abs(noise))
    return cv2.GaussianBlur(heights, (0, 0), dice.log_uniform(0.5, 2.5))
