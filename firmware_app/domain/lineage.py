"""A restored device lacks whatever happened after its backup. The centre may have that."""

from collections.abc import Sequence
from dataclasses import replace

from firmware_app.domain.decisions import Outcome
from firmware_app.domain.dossier import Dossier

EPOCH_BITS = 40
"""A revision is its epoch above this many bits of sequence."""


def includes(lineage: Sequence[int], revision: int) -> bool:
    """A lineage is the last revision that a store has of each of its epochs."""
    return any(
        last >> EPOCH_BITS == revision >> EPOCH_BITS and last >= revision for last in lineage
    )


def reconciled(lost: Dossier, restored: Dossier, known: set[str]) -> Dossier:
    """Nothing is taken away on a restored device's word. `known` originals predate its restore."""
    own, earlier = restored.decision.outcome, lost.decision.outcome
    if earlier.is_referral:
        stands = own.rank <= earlier.rank
    else:
        stands = own.is_referral or earlier is Outcome.RETAKE
    return replace(
        restored if stands else lost,
        person=restored.person or lost.person,
        research=restored.research and lost.research,
        pictures=(*lost.pictures, *(p for p in restored.pictures if p.original not in known)),
        follow_up=restored.follow_up or lost.follow_up,
    )
