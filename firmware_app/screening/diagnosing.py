"""A differential diagnosis from photographs and a checklist."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from itertools import compress
from pathlib import Path

from firmware_app.analysis.pipeline import Analysis, analyse
from firmware_app.domain.companions import Companion, Formulation, Method, Selection
from firmware_app.domain.decisions import Outcome
from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye
from firmware_app.photo.reader import decode
from firmware_app.reasoning.beliefs import (
    ABSENT,
    DIAGNOSES,
    HEADER,
    SHIPPED,
    Beliefs,
    Evidence,
    read_beliefs,
)
from firmware_app.reasoning.differential import Differential, differential, showing_a_key_sign
from firmware_app.reasoning.evidence import measured_evidence
from firmware_app.records.store import Store
from firmware_app.reports.spreadsheet import write_csv
from firmware_app.screening.examine import examiner_in

OWN = "beliefs.csv"
_WITHOUT_A_CLINIC = {"BDR", "ASR", "HTR"}  # the DR score decides on the first
_URGENT = {"PDR", "CNV", "CRVO", "Hemi-CRVO"}
_TODAY = {"CRAO", "BRAO"}


def beliefs_in(home: Path) -> Beliefs:
    return read_beliefs(home / OWN if (home / OWN).exists() else SHIPPED)


def as_csv(beliefs: Beliefs) -> bytes:
    rows = ([*astuple(c)[:4], "yes" * c.key, c.provenance] for c in beliefs.cells)
    write_csv(text := io.StringIO(), HEADER, rows)
    return text.getvalue().encode()


def checklist(beliefs: Beliefs, entries: Iterable[str]) -> dict[str, str]:
    """Each is `manifestation=state`, or a manifestation alone for plainly present."""
    seen: dict[str, str] = {}
    for entry in entries:
        text, _, state = entry.partition("=")
        if (name := beliefs.named(text)) is None:
            raise InputError(f"'{text}' is not a manifestation. eyecamp beliefs lists them.")
        state = beliefs.state(name, state.strip() or "yes")
        if seen.setdefault(name, state) != state:
            raise InputError(f"The checklist gives {name} twice.")
    return seen


def look_at(home: Path, content: bytes) -> Analysis:
    return analyse(decode(content), examiner_in(home).bundle)


def photographs_of(store: Store, visit: str, eye: Eye) -> list[Analysis]:
    own = [
        p for p in store.visits.photographs(visit) if p.eye is eye and p.findings and not p.doubt
    ]
    return [look_at(store.home, store.best_copy(p.sha256)) for p in own if p.sha256]


def diagnose(
    beliefs: Beliefs,
    analyses: Sequence[Analysis],
    seen: Evidence,
    way: Formulation = Formulation.NORMALISED_SUMS,
    selection: Selection = Selection.ANNOTATED,
    published: bool = False,
) -> Differential:
    """Of one eye. The most marked photograph counts, and a person overrules the analysis."""
    evidence: dict[str, str] = {}
    for analysis in sorted(analyses, key=lambda a: a.findings.dr.score if a.findings.dr else -1):
        for name, state in measured_evidence(analysis).items():
            known = name in beliefs.manifestations and state in beliefs.manifestations[name].states
            if state != ABSENT and not known:
                evidence[f"{name}, not in the belief table"] = state
            elif known and (state != ABSENT or name not in evidence):
                evidence[name] = state
    whole = any(a.findings.dr and a.findings.quality.dr_gradable for a in analyses)
    looked = whole or len(seen) > len(beliefs.manifestations) / 2
    evidence |= seen
    # The photographs' findings go together, and would outvote one key sign that a person saw.
    kept = () if published else keyed_by(beliefs, seen)
    return differential(beliefs, evidence, way, selection, looked, published, kept)


def in_words(found: Differential) -> str:
    return {
        "diagnosed": ", or ".join(DIAGNOSES[name] for name in found.diagnoses),
        "normal": "normal: nothing abnormal was found",
        "unfamiliar": "unfamiliar: abnormal, and like none of the 13 diagnoses",
        "unseen": "too little was seen to say",
    }[found.status]


def as_companion(beliefs: Beliefs, found: Differential, eye: Eye, seen: Evidence) -> Companion:
    """It refers only on what a person saw, since the photographs have had their say."""
    shown = keyed_by(beliefs, seen)
    alone = differential(beliefs, seen)
    worrying = {*shown, *alone.diagnoses} - _WITHOUT_A_CLINIC or alone.status == "unfamiliar"
    suggests = Outcome.URGENT if shown & (_URGENT | _TODAY) else Outcome.REFER if worrying else None
    values: dict[str, float | str] = {**found.evidence, "diagnoses": " ".join(found.diagnoses)}
    return Companion(Method.DIAGNOSIS, eye, in_words(found), suggests, values, bool(shown & _TODAY))


def keyed_by(beliefs: Beliefs, seen: Evidence) -> set[str]:
    return set(compress(DIAGNOSES, showing_a_key_sign(beliefs, seen).tolist()))
