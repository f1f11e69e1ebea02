"""Parts of a picture that the network sees one at a time."""

from typing import NamedTuple

from models.prediction import DETAIL_CELL_PX, Prediction


class Span(NamedTuple):
    """A window along one axis, and the part of it whose answer is used."""

    start: int
    size: int
    kept_from: int
    kept_to: int

    def seen(self, cell_px: int) -> slice:
        return slice(self.start // cell_px, (self.start + self.size) // cell_px)

    def kept(self, origin: int, cell_px: int) -> slice:
        return slice((self.kept_from - origin) // cell_px, (self.kept_to - origin) // cell_px)


def paste(whole: Prediction, window: Prediction, y: Span, x: Span) -> None:
    for target, part, cell_px in zip(whole, window, (1, DETAIL_CELL_PX), strict=True):
        target[y.kept(0, cell_px), x.kept(0, cell_px)] = part[y.kept(y.start, cell_px), x.kept(x.start, cell_px)]
