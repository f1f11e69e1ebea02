"""From plates to a scan: printing, ageing and digitising."""

import cv2
import numpy as np
from PIL import Image

from models.arrays import Array
from models.synthetic.chance import Dice
from models.synthetic.draft import Draft
from models.synthetic.style import Style

# Tints first, so that an opaque print shows its lines on top.
PRINTING_ORDER = ("wood", "lake", "fill", "relief", "water", "red", "black")
TINTS = PRINTING_ORDER[:3]


def print_sheet(draft: Draft) -> Array:
    """The aged print, as float RGB from 0 to 1."""
    dice, style, shape = draft.dice, draft.style, draft.shape_px
    sheet = [np.ones(shape, np.float32) for _ in range(3)]
    is_opaque = dice.chance(0.3)
    for ink in (ink for ink in PRINTING_ORDER if ink in draft.plates):
        coverage = draft.plates[ink].coverage()
        if ink != "relief":  # misregistration; the truth belongs to the relief plate
            coverage = np.roll(coverage, dice.integers(-1, 2, 2).tolist(), (0, 1))
        if ink in TINTS:
            coverage = _screened(dice, coverage) if dice.chance(0.25) else coverage
        else:
            coverage = _worn(dice, coverage, style.wear * (0.3 if style.is_classified else 1))
        for channel, passed in zip(sheet, style.inks[ink], strict=True):
            channel += coverage * (passed - (channel if is_opaque else 1)) * (1 if is_opaque else channel)
    light = 1 if style.is_classified else _light(draft)
    if not style.is_classified and dice.chance(0.3 * style.wear):  # foxing, which takes the blue first
        stain = dice.uniform(0.05, 0.2) * dice.field(shape, dice.log_uniform(15, 120)).clip(0, 2)
        sheet = [channel * (1 - share * stain) for channel, share in zip(sheet, (0.2, 0.5, 1), strict=True)]
    return cv2.merge([channel * light * tone for channel, tone in zip(sheet, style.paper, strict=True)])


def _screened(dice: Dice, coverage: Array) -> Array:
    rows, columns = np.indices(coverage.shape, np.float32)
    cos, sin = (dice.heading() * dice.uniform(1, 2.2)).tolist()
    screen = np.sin(columns * cos + rows * sin)
    if dice.chance(0.7):
        screen *= np.sin(rows * cos - columns * sin)
    return coverage * (0.7 + 0.6 * screen)


def _worn(dice: Dice, coverage: Array, wear: float) -> Array:
    if dice.chance(0.6):  # ink that spreads or starves, with ragged edges
        spread = cv2.GaussianBlur(coverage, (0, 0), 0.6)
        ragged = 1 + 0.22 * wear * dice.field(coverage.shape, dice.uniform(1.5, 5))
        thinning = dice.pick([0, 0.07]) * dice.field(coverage.shape, dice.log_uniform(8, 40)).clip(0)
        coverage = np.clip((spread * ragged - thinning - dice.uniform(0, 0.15)) * dice.uniform(1.2, 1.8), 0, 1)
    fading = dice.field(coverage.shape, dice.log_uniform(12, 150))
    return coverage * np.clip(1 - wear * (dice.uniform(0, 0.55) + 0.2 * fading), 0.22, 1)


def _light(draft: Draft) -> Array:
    """Hill shading, stains, uneven lamps and folds."""
    dice, wear, shape = draft.dice, draft.style.wear, draft.shape_px
    light = 1 + wear * (0.05 * dice.field(shape, 170) + 0.015 * dice.field(shape, 9))
    if dice.chance(0.25):
        facing = draft.terrain.gradient @ dice.heading() * draft.style.spacing_px
        shade = cv2.GaussianBlur(np.clip(facing + 0.3, 0, 1.3), (0, 0), dice.log_uniform(1, 8))
        light *= 1 - dice.uniform(0.1, 0.5) * cv2.resize(shade, shape[::-1]).astype(np.float32)
    if dice.chance(0.2 * wear):
        crease = np.zeros(shape, np.float32)
        path = draft.route(3 * max(shape), 0.02).astype(np.int32)
        cv2.polylines(crease, [path], False, 1.0, int(dice.integers(1, 5)))
        light *= 1 - dice.uniform(-0.2, 0.5) * cv2.GaussianBlur(crease, (0, 0), dice.uniform(0.7, 4))
    return light


def scan_sheet(dice: Dice, sheet: Array, style: Style) -> Array:
    """What a scanner and a file format make of the print, as 8-bit RGB."""
    shape, stroke_px = sheet.shape[:2], style.stroke_px
    if style.is_monochrome and dice.chance(0.4):
        grey = cv2.cvtColor(sheet, cv2.COLOR_RGB2GRAY)
        grey = cv2.GaussianBlur(grey, (0, 0), 0.5) + 0.02 * dice.field(shape, 1.5)
        dark, light = np.quantile(grey[::3, ::3], [0.01, 0.8])
        is_paper = grey > dark + (light - dark) * dice.uniform(0.65, 0.8)
        return _speckled(dice, np.dstack([is_paper.astype(np.uint8) * 255] * 3))
    # A coarse scan, enlarged to the working scale, is soft and has coarse artefacts.
    coarsest = min(2.1, stroke_px / (1.1 if style.is_classified else 0.7), style.spacing_px / 2.6)
    shrink = dice.uniform(1.2, coarsest) if coarsest > 1.2 and dice.chance(0.55 if stroke_px < 1.8 else 0.25) else 1
    scan = cv2.resize(sheet, (round(shape[1] / shrink), round(shape[0] / shrink)), interpolation=cv2.INTER_AREA)
    if style.is_classified:
        return cv2.resize(_classified(dice, scan, style), shape[::-1], interpolation=cv2.INTER_CUBIC)
    # Scans are made coarse from finer ones, so their few pixels are mostly sharp.
    scan = cv2.GaussianBlur(scan, (0, 0), dice.uniform(0.2, (0.45 + 0.25 * stroke_px) / shrink))
    if dice.chance(0.3):
        scan = _fringed(dice, scan)
    if dice.chance(0.4):  # the scanner's tone curve
        scan = cv2.pow(scan.clip(0, 1), dice.log_uniform(0.8, 1.45))
    is_photo = dice.chance(0.16)
    if is_photo:
        scan = _out_of_focus(dice, scan, stroke_px / shrink)
    if dice.chance(0.7 if is_photo else 0.25):  # cameras and cheap scanners smear colour, so thin lines turn grey
        grey = cv2.merge([cv2.cvtColor(scan, cv2.COLOR_RGB2GRAY)] * 3)
        scan = grey + cv2.GaussianBlur(scan - grey, (0, 0), dice.log_uniform(0.6, 2.5)) * dice.uniform(0.6, 1)
    if dice.chance(0.3):
        scan += dice.uniform(0.3, 1.6) * (scan - cv2.GaussianBlur(scan, (0, 0), dice.uniform(1, 2.5)))
    grain = dice.standard_normal((*scan.shape[:2], dice.pick([1, 1, 3])), np.float32)
    scan = (np.clip(scan + grain * dice.log_uniform(0.003, 0.035), 0, 1) * 255).astype(np.uint8)
    if is_photo and dice.chance(0.6):  # a phone wipes out noise, and the faintest lines with it
        scan = cv2.bilateralFilter(scan, 7, dice.uniform(12, 45), 3)
    if dice.chance(0.1):
        scan = _paletted(dice, scan)
    elif dice.chance(0.8):
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(dice.integers(35, 96))]
        scan = np.asarray(cv2.imdecode(cv2.imencode(".jpg", scan[..., ::-1], quality)[1], cv2.IMREAD_COLOR_RGB))
    return cv2.resize(_speckled(dice, scan), shape[::-1], interpolation=cv2.INTER_CUBIC)


def _fringed(dice: Dice, scan: Array) -> Array:
    """Red and blue land a little to either side of green, so that even a black line has coloured edges."""
    (red, green, blue), shift_px = cv2.split(scan), dice.heading() * dice.uniform(0.1, 0.55)

    def moved(channel: Array, by_px: Array) -> Array:
        return cv2.warpAffine(channel, np.c_[np.eye(2), by_px], green.shape[::-1], borderMode=cv2.BORDER_REPLICATE)

    return cv2.merge([moved(red, shift_px), green, moved(blue, -shift_px)])


def _out_of_focus(dice: Dice, scan: Array, stroke_px: float) -> Array:
    """In parts, and more one way than the other, as at the rim of a lens."""
    offsets = np.moveaxis(np.indices((11, 11)) - 5, 0, 2) @ dice.turn()
    spreads_px = stroke_px * dice.uniform(0.5, 1.3) * np.array([1, dice.uniform(0.3, 1)])
    kernel = np.exp(-np.square(offsets / spreads_px).sum(axis=2) / 2)
    softness = np.clip(dice.field(scan.shape, 120) + dice.uniform(0, 0.6), 0, 1)[..., None]
    return scan + softness * (cv2.filter2D(scan, -1, kernel / kernel.sum()) - scan)


def _classified(dice: Dice, scan: Array, style: Style) -> Array:
    """Lines come out jagged, and fringed with any ink that lies between their own and the paper."""
    palette = Image.new("P", (1, 1))
    palette.putpalette((np.stack([np.ones(3), *style.inks.values()]) * 255).astype(np.uint8).tobytes())
    seen = cv2.GaussianBlur(scan / style.paper, (0, 0), 0.4) + 0.025 * dice.standard_normal(scan.shape, np.float32)
    darkened = np.clip(1 - (1 - seen) * dice.uniform(1.1, 1.6), style.inks["relief"].min(), 1)
    picture = Image.fromarray((darkened * 255).astype(np.uint8))
    return np.array(picture.quantize(palette=palette, dither=Image.Dither.NONE).convert("RGB"))


def _paletted(dice: Dice, scan: Array) -> Array:
    paletted = Image.fromarray(scan).quantize(int(dice.integers(7, 20)), Image.Quantize.FASTOCTREE)
    return np.array(paletted.convert("RGB"))


def _speckled(dice: Dice, scan: Array) -> Array:
    return add_noise(dice, scan, dice.uniform(0.002, 0.06)) if dice.chance(0.1) else scan


def add_noise(dice: Dice, scan: Array, share: float) -> Array:
    """Turn a share of the pixels black or white, or to random colours."""
    noisy, hit = scan.copy(), dice.random(scan.shape[:2]) < share
    count = int(hit.sum())
    is_coloured = dice.chance(0.4)
    noisy[hit] = dice.integers(0, 256, (count, 3)) if is_coloured else 255 * dice.integers(0, 2, (count, 1))
    return noisy
