"""One whole synthetic sheet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import cv2

from models.arrays import Array, values_at
from models.synthetic import areas, landforms, linework
from models.synthetic.chance import Dice
from models.synthetic.collar import draw_collar
from models.synthetic.damage import print_sheet, scan_sheet
from models.synthetic.draft import Draft
from models.synthetic.lettering import has_numerals
from models.synthetic.plate import Plate, pieces
from models.synthetic.relief import Relief, draw_relief, trace_contours
from models.synthetic.style import Style, random_style
from models.synthetic.terrain import Terrain, load_elevation_models, make_terrain


@dataclass(frozen=True)
class Materials:
    """Optional inputs. Without them the ground is procedural and the font is Pillow's own."""

    elevation_models: Sequence[Array] = ()
    fonts: Sequence[Path] = ()

    @classmethod
    def from_folders(cls, terrain: Path | None, fonts: Sequence[Path] | None) -> Self:
        files = sorted(font for folder in fonts or [] for font in folder.glob("*.[ot]tf") if has_numerals(font))
        return cls(load_elevation_models(terrain) if terrain else (), files)


@dataclass
class SyntheticSheet:
    image: Array
    relief: Relief
    terrain: Terrain
    style: Style
    no_contours: Array  # on the terrain's cells


def draw_sheet(
    seed: int, shape_px: tuple[int, int], materials: Materials | None = None, style: Style | None = None
) -> SyntheticSheet:
    """Draw a sheet whose height and width are even."""
    dice, materials = Dice(seed), materials or Materials()
    style = style or random_style(dice)
    terrain = make_terrain(dice, shape_px, style, materials.elevation_models)
    draft = Draft(dice, style, terrain, materials.fonts)

    embanked = linework.build_earthworks(draft)
    areas.draw_lakes(draft)
    areas.draw_villages(draft)
    landforms.draw_gorges(draft)
    landforms.draw_bluffs(draft)
    landforms.draw_crags(draft)
    relief = draw_relief(draft, trace_contours(draft) if style.has_contours else [])
    if not style.has_contours and dice.chance(0.7):
        landforms.draw_hachures(draft)
    linework.draw_embanked_roads(draft, embanked)
    linework.draw_overprints(draft, [contour.points for contour in relief.contours])
    for draw in (
        landforms.draw_scarps,
        linework.draw_streams,
        linework.draw_roads,
        linework.draw_lookalikes,
        linework.draw_terraces,
        linework.draw_grids,
        linework.draw_field_lines,
        areas.draw_cover,
        areas.draw_symbols,
        areas.draw_names,
        areas.draw_spot_heights,
    ):
        draw(draft)
    margin = Plate(shape_px)
    if style.has_collar:
        margin.fill([draw_collar(draft)])
        relief = _outside(relief, margin.coverage() > 0.5)
    sheet = print_sheet(draft)
    if style.has_collar and dice.chance(0.25):  # the black wedge of a warped scan
        sheet = sheet * cv2.merge([1 - margin.coverage()] * 3)
    image = scan_sheet(dice, sheet, style)
    return SyntheticSheet(image, relief, terrain, style, draft.no_contours)


def _outside(relief: Relief, hidden: Array) -> Relief:
    contours = [
        replace(contour, points=piece)
        for contour in relief.contours
        for piece in pieces(contour.points, ~values_at(hidden, contour.points))
    ]
    numbers = [number for number in relief.numbers if not values_at(hidden, number[0].centre)]
    return Relief(contours, numbers, [tick for tick in relief.ticks if not values_at(hidden, tick).any()])
