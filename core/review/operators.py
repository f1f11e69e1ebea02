"""Several people on one sheet: where each is, and which errors each has been handed."""

import time
from dataclasses import dataclass, field

from core.review.queue import fault_from, fault_id
from core.store.sheets import Sheet
from core.topology.parts import Node

# An open page renews its claim every few seconds.
CLAIM_S = 20


def place_of(sheet: Sheet, author: str) -> Node | None:
    fault = sheet.workspace.value("SELECT fault FROM operators WHERE sheet_id = ? AND author = ?", sheet.id, author)
    return fault_from(fault) if fault else None


def set_place(sheet: Sheet, author: str, fault: Node) -> None:
    if place_of(sheet, author) != fault:
        statement = "INSERT INTO operators VALUES (?, ?, ?, 0) ON CONFLICT DO UPDATE SET fault = excluded.fault"
        sheet.workspace.write(statement, sheet.id, author, fault_id(fault))


@dataclass
class Claims:
    _held: dict[str, tuple[float, set[Node]]] = field(default_factory=dict)

    def hold(self, author: str, faults: set[Node]) -> None:
        self._held[author] = (time.monotonic(), faults)

    def of_others(self, author: str) -> dict[str, set[Node]]:
        now = time.monotonic()
        return {name: faults for name, (at, faults) in self._held.items() if name != author and now - at < CLAIM_S}
