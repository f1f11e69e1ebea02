"""One scan to repaired lines. The commands and the app both come through here."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from hashlib import sha256
from pathlib import Path

import numpy as np
import shapely

from core.edits.edit import Edit
from core.lines.sheet_index import read_zones
from core.problems import BadFile, Problem
from core.progress import Progress, part_of, unreported
from core.relief.clues import Clues, Zone
from core.relief.numbers import read_printed_numbers
from core.repair.automatic import bridge_gaps, repair
from core.repair.site import Site
from core.scans.neatline import find_neatline
from core.scans.reader import Scan
from core.settings import Settings
from core.topology.graph import ContourGraph
from core.topology.parts import Stretch
from core.topology.polylines import Measured, line_parts, to_polylines, to_shapes
from core.tracing.evidence import Evidence
from core.tracing.paper import trace_as_paper
from core.tracing.ridges import trace_ridges
from core.tracing.segment import segment
from core.tracing.survey import survey
from core.tracing.ticks import find_ticks
from models.arrays import KINDS, Array, Kind
from models.prediction import Predictor


@dataclass
class Extraction:
    graph: ContourGraph
    edge: shapely.Polygon
    stroke_px: float
    evidence: Evidence | None = None
    repairs: list[Edit] = field(default_factory=list)
    clues: Clues = field(default_factory=Clues)


@dataclass(frozen=True)
class ModelFile:
    """With its content, so that it can be sent to another machine."""

    path: Path
    content: bytes

    @classmethod
    def read(cls, path: Path) -> ModelFile:
        return cls(path, path.read_bytes())

    @cached_property
    def digest(self) -> str:
        return sha256(self.content).hexdigest()

    def predictor(self, device: str) -> Predictor:
        return _cached_predictor(self, device)


def load_predictor(weights: Path, device: str) -> Predictor:
    return ModelFile.read(weights).predictor(device)


@lru_cache(maxsize=1)
def _cached_predictor(model: ModelFile, device: str) -> Predictor:
    # Imported here, so that the web process never loads torch.
    from models.device import pick_device
    from models.inference import Segmenter
    from models.weights import NotAModel, network_from

    try:
        return Segmenter(network_from(model.content), pick_device(device))
    except NotAModel as error:
        raise BadFile(model.path, "is not a Contour Desk model") from error
    except ValueError as error:
        raise Problem(str(error)) from error


def extract(scan: Scan, predict: Predictor, settings: Settings, progress: Progress = unreported) -> Extraction:
    progress(0, "Looking at the sheet")
    is_paper, zones = settings.vectorizer == "paper", zones_of(scan, settings)
    # The paper's sizes are in scan pixels.
    found = survey(scan, predict, settings.scale or (1 if is_paper else None), settings.ink_points)
    prediction = segment(scan, predict, found.scale, found.ink, part_of(progress, 0.05, 0.65), found.open_scale)
    evidence = Evidence(prediction, found.scale, found.stroke_px)

    progress(0.65, "Tracing lines")
    traced = trace_as_paper(prediction.probability) if is_paper else trace_ridges(prediction)
    lines = [line / found.scale for line in traced]
    edge = map_edge(scan, settings, lines, found.stroke_px)
    graph = graph_within(edge, lines, evidence)

    progress(0.8, "Repairing")
    site, repairs = Site(graph, evidence, edge), []
    if settings.repair and not is_paper:
        repairs = bridge_gaps(site) if settings.rules.keep_junctions else repair(site, scan)

    progress(0.9, "Reading numbers")
    numbers = [] if is_paper else read_printed_numbers(scan, evidence, found.ink)
    clues = Clues(numbers=numbers, ticks=find_ticks(graph, evidence).round(2).tolist(), zones=zones)
    return Extraction(graph, edge, found.stroke_px, evidence, repairs, clues)


def zones_of(scan: Scan, settings: Settings) -> list[Zone]:
    return read_zones(settings.sheet_index, scan, settings.allow_ballpark) if settings.sheet_index else []


def map_edge(scan: Scan, settings: Settings, lines: list[Array], stroke_px: float) -> shapely.Polygon:
    if not settings.neatline:
        return find_neatline(scan, lines, stroke_px)
    edge = shapely.Polygon(settings.neatline).intersection(shapely.box(0, 0, scan.width, scan.height))
    if edge.is_empty or not isinstance(edge, shapely.Polygon):
        raise BadFile(scan.path, "does not lie under the neatline given, which is in pixels")
    return edge


def graph_within(edge: shapely.Polygon, lines: list[Array], evidence: Evidence) -> ContourGraph:
    inside = _clipped(lines, edge)
    return ContourGraph(map(Stretch, inside, _kinds(inside, evidence), strict=True))


def _clipped(lines: list[Array], edge: shapely.Polygon) -> list[Array]:
    shapes = to_shapes(lines)
    shapely.prepare(edge)
    is_inside = shapely.contains(edge, shapes)
    cut = line_parts(shapely.intersection(shapes[~is_inside], edge))
    return to_polylines(np.concatenate([shapes[is_inside], cut[shapely.length(cut) > 0.01]]))


def _kinds(lines: list[Array], evidence: Evidence) -> list[Kind]:
    points, owners = Measured(lines).every(2 * evidence.stroke_px)
    votes = np.bincount(owners * len(KINDS) + evidence.kind(points), minlength=len(lines) * len(KINDS))
    return [KINDS[index] for index in votes.reshape(-1, len(KINDS)).argmax(axis=1)]
