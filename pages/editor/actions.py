"""From the script's messages to the functions that carry them out."""

from collections import OrderedDict
from uuid import uuid4

import numpy as np

from core.edits.delete import delete_at_fault
from core.edits.gesture import Gesture
from core.edits.mark import mark_fault
from core.edits.tools import TOOLS
from core.intake.adjust import change_settings, settings_for
from core.intake.again import go_back
from core.jobs.board import submit
from core.jobs.tasks import ExtractAgain
from core.problems import Refused
from core.repair.proposals import Proposal
from core.review import history
from core.review.bulk import accept_bulk
from core.review.desk import Change, Desk, Step
from core.review.queue import Queue, fault_from
from core.review.sweep import set_reviewed
from core.scans.placing import number_from
from core.topology.parts import Node
from pages.editor import messages
from pages.editor.payloads import edit_id

MOST_OFFERS, MOST_PLANS = 2000, 8


class Offers:
    """What the browser has been shown, so that an acceptance applies exactly that."""

    def __init__(self) -> None:
        self.proposals: OrderedDict[str, Proposal] = OrderedDict()
        self.plans: dict[str, list[Proposal]] = {}

    def remember(self, proposals: list[Proposal]) -> None:
        for proposal in proposals:
            self.proposals[key := edit_id(proposal.edit)] = proposal
            self.proposals.move_to_end(key)
        while len(self.proposals) > MOST_OFFERS:
            self.proposals.popitem(last=False)

    def remember_plan(self, plan: list[Proposal]) -> str:
        self.plans = dict(list(self.plans.items())[-MOST_PLANS:]) | {(key := uuid4().hex): plan}
        return key


def perform(
    queue: Queue, offers: Offers, action: messages.Action, author: str, unseen: dict[Node, str]
) -> Change | None:
    """`unseen` names who has changed the lines at each node since this operator's view was drawn."""
    desk = queue.desk

    def commit(step: Step) -> Change:
        # A proposal is exactly what was shown, but a click could now mean more than it did.
        if not isinstance(action, messages.Accept) and (
            others := [unseen[n] for n in step.edit.nodes() if n in unseen]
        ):
            raise Refused(f"{others[0]} has just changed that line. Look again, and repeat if need be.")
        return desk.commit([step], action.key, "operator", author)

    match action:
        case messages.Accept():
            fault = fault_from(action.fault)
            proposal = _offered(
                queue, offers, fault if fault in queue.notices else _open_fault(desk, action.fault), action.proposal
            )
            return commit(Step(proposal.edit, proposal.apply))
        case messages.Settle(action="delete"):
            return commit(Step.of(delete_at_fault(desk.graph, _open_fault(desk, action.fault))))
        case messages.Settle():
            return commit(Step.of(mark_fault(desk.graph, _open_fault(desk, action.fault))))
        case messages.UseTool():
            gesture = Gesture(
                np.array(action.points), action.reach, action.kind, _number(action.value), _number(action.step)
            )
            return commit(Step.of(TOOLS[action.tool](desk.site, gesture)))
        case messages.SetInterval():
            settings = desk.details.settings.model_copy(update={"interval": None, "unit": None})
            change_settings(desk.sheet, settings.changed(interval=_number(action.interval), unit=action.unit))
        case messages.TakeBack(action="go_back"):
            go_back(desk.sheet)
        case messages.TakeBack():
            verbs = {"undo": history.undo, "redo": history.redo, "revert_automatic": history.revert_automatic}
            return verbs[action.action](desk, action.key, author)
        case messages.Revert():
            return history.revert(desk, action.entry, action.key, author)
        case messages.AcceptMany():
            if action.plan not in offers.plans:
                raise Refused("That list of fixes is out of date. Open it again.")
            return accept_bulk(desk, offers.plans.pop(action.plan), action.key, author)
        case messages.Postpone():
            queue.postpone([fault_from(fault) for fault in action.faults], action.note, author)
        case messages.ReviewScreen():
            set_reviewed(desk, action.screen, action.reviewed, author)
        case messages.SetStatus():
            desk.set_status(action.status)
        case messages.Adapt():
            _adapt(desk, action)
    return None


def _number(typed: str) -> float | None:
    return number_from(typed) if typed.strip() else None


def _open_fault(desk: Desk, fault: str) -> Node:
    if (node := fault_from(fault)) not in desk.inspector.faults:
        raise Refused("That error has already been settled.")
    return node


def _offered(queue: Queue, offers: Offers, fault: Node, proposal_id: str) -> Proposal:
    if proposal_id not in offers.proposals and fault not in queue.notices:  # the server has restarted since
        offers.remember(queue.proposals_for([fault])[fault])
    if proposal_id not in offers.proposals:
        raise Refused("That fix is no longer on offer. Look at the error again.")
    return offers.proposals[proposal_id]


def _adapt(desk: Desk, action: messages.Adapt) -> None:
    sheet = desk.sheet
    settings = settings_for(sheet).model_copy(update=action.model_dump(exclude_unset=True, exclude={"key", "action"}))
    # Imported lines are not thrown away for the sake of a new neatline.
    if desk.details.scale is None and action.neatline:
        change_settings(sheet, settings)
    else:
        submit(sheet.workspace, (sheet.name, ExtractAgain(sheet_id=sheet.id, settings=settings)))
