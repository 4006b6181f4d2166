"""A restored device lacks whatever happened after its backup. The centre may have that."""

from collections.abc import Sequence
from dataclasses import replace

from firmware_app.domain.decisions import Decision, Outcome, Reason
from firmware_app.domain.dossier import Dossier
from firmware_app.domain.findings import Eye

EPOCH_BITS = 40
"""A revision is its epoch above this many bits of sequence."""
Shown = tuple[str, Eye]
_UNSEEN = Decision(
    Outcome.RETAKE, (Reason("unusable", Outcome.RETAKE, "a photograph was withdrawn"),)
)


def includes(lineage: Sequence[int], revision: int) -> bool:
    """A lineage is the last revision that a store has of each of its epochs."""
    return any(
        last >> EPOCH_BITS == revision >> EPOCH_BITS and last >= revision for last in lineage
    )


def reconciled(lost: Dossier, restored: Dossier, shared: set[Shown], sent: set[Shown]) -> Dossier:
    """Each side's additions and withdrawals of photographs hold, and the more pressing referral.

    `sent` is all that came before the restore, and `shared` the part that was in the backup.
    """
    withdrawn = shared - shown(restored)
    pictures = (
        *(p for p in lost.pictures if (p.original, p.eye) not in withdrawn),
        *(p for p in restored.pictures if (p.original, p.eye) not in sent),
    )
    kept = {(p.original, p.eye) for p in pictures}
    sides = (restored, lost)
    referring = [side for side in sides if side.decision.outcome.is_referral]
    cleared = [s for s in sides if s.decision.outcome is Outcome.ROUTINE and shown(s) <= kept]
    base = min(referring or cleared or sides, key=lambda side: side.decision.outcome.rank)
    unseen = base.decision.outcome is Outcome.ROUTINE and not cleared
    return replace(
        base,
        decision=_UNSEEN if unseen else base.decision,
        person=restored.person or lost.person,
        research=restored.research and lost.research,
        pictures=pictures,
        follow_up=restored.follow_up or lost.follow_up,
    )


def shown(*dossiers: Dossier) -> set[Shown]:
    return {(picture.original, picture.eye) for each in dossiers for picture in each.pictures}
