"""What the editor's script may ask for."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from core.relief.clues import Unit
from core.review.queue import Filter
from core.settings import Outline, Point, Scale
from models.arrays import Kind

FaultId = Annotated[str, Field(pattern=r"^-?\d{1,18}_-?\d{1,18}$")]
Reach = Annotated[float, Field(gt=0, le=2000)]


class Keyed(BaseModel):
    key: str = Field(min_length=8, max_length=64)  # makes a resend harmless


class Accept(Keyed):
    action: Literal["accept"]
    fault: FaultId
    proposal: str


class Settle(Keyed):
    action: Literal["true_end", "delete"]
    fault: FaultId


class Postpone(Keyed):
    action: Literal["skip"]
    faults: list[FaultId]
    note: str | None = Field(None, max_length=2000)


class UseTool(Keyed):
    action: Literal["tool"]
    tool: Literal[
        "join", "draw", "redraw", "cut", "delete", "kind", "erase", "true_end", "area", "height", "spot", "slope"
    ]
    points: list[Point] = Field(min_length=1, max_length=50_000)
    reach: Reach
    kind: Kind = "regular"
    value: str = ""  # as typed
    step: str = ""


class SetInterval(Keyed):
    action: Literal["interval"]
    interval: str
    unit: Unit | None


class TakeBack(Keyed):
    action: Literal["undo", "redo", "revert_automatic", "go_back"]


class Revert(Keyed):
    action: Literal["revert"]
    entry: int


class AcceptMany(Keyed):
    action: Literal["bulk"]
    plan: str


class ReviewScreen(Keyed):
    action: Literal["screen"]
    screen: int = Field(ge=0)
    reviewed: bool


class SetStatus(Keyed):
    action: Literal["status"]
    status: Literal["in_review", "done"]


class Adapt(Keyed):
    """Only the fields that are sent change."""

    action: Literal["adapt"]
    neatline: Outline = []
    ink_points: list[Point] = Field([], max_length=100)
    scale: Scale = None


Action = (
    Accept
    | Settle
    | Postpone
    | UseTool
    | TakeBack
    | Revert
    | AcceptMany
    | ReviewScreen
    | SetStatus
    | SetInterval
    | Adapt
)


class Exchange(BaseModel):
    """The actions not yet acknowledged, and what the browser has and shows."""

    actions: list[Annotated[Action, Field(discriminator="action")]] = []
    revision: int | None = None
    showing: FaultId | None = None
    filter: Filter = Filter()
    wants_cards: bool = Field(True, alias="wantsCards")


class Magnet(BaseModel):
    start: Point
    end: Point
    reach: Reach
