"""Accepting many proposals at once."""

from core.repair.proposals import Proposal
from core.review.desk import Change, Desk, Step
from core.review.queue import Queue
from core.topology.parts import Node


def plan_bulk(queue: Queue, least_confidence: float) -> list[Proposal]:
    """The best proposals that are sure enough, and that do not rest on the same ends. Surest first."""
    faults = [node for node in queue.desk.inspector.faults if node not in queue.postponed]
    best = [proposals[0] for proposals in queue.proposals_for(faults).values()]
    taken: set[Node] = set()
    plan = []
    for proposal in sorted(best, key=lambda proposal: -proposal.confidence):
        if proposal.confidence >= least_confidence and taken.isdisjoint(proposal.degrees):
            taken.update(proposal.degrees)
            plan.append(proposal)
    return plan


def accept_bulk(desk: Desk, plan: list[Proposal], batch: str, author: str) -> Change:
    steps = [Step(proposal.edit, proposal.apply) for proposal in plan]
    return desk.commit(steps, batch, "bulk", author, skip_refused=True)
