"""Analyse files, one or many, so that no file can stop the rest."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import cv2
import msgspec

from firmware_app.analysis.pipeline import Analysis, analyse
from firmware_app.domain.decisions import Decision
from firmware_app.domain.errors import EyecampError
from firmware_app.domain.runtimes import Runtime
from firmware_app.inference.bundle import Bundle, load_bundle
from firmware_app.inference.installed import bundle_folder, runtime_in
from firmware_app.photo.reader import decode, read_bytes
from firmware_app.referral.decide import decide_photograph
from firmware_app.referral.policy import Policy
from firmware_app.referral.signs import disc_signs, other_signs, retina_signs
from firmware_app.screening.home import policy_in

_WORKERS = min(os.cpu_count() or 1, 2)  # each holds about 120 MB, and a Pi may have 1 GB
_In = TypeVar("_In")
_Out = TypeVar("_Out")


@dataclass(frozen=True)
class Refused:
    file: str
    error: str
    content: bytes | None = None
    """Kept when the file is a sound photograph and the analysis was at fault."""


@dataclass(frozen=True)
class Examined:
    file: str
    content: bytes
    analysis: Analysis
    decision: Decision
    """For this photograph alone."""


@dataclass(frozen=True)
class Examiner:
    bundle: Bundle
    policy: Policy
    published: bool = False

    def __post_init__(self) -> None:
        cv2.setNumThreads(1)  # its idle workers spin, which costs more battery than they save

    def examine(self, file: str) -> Examined | Refused:
        try:
            return self.examine_content(file, read_bytes(Path(file)))
        except EyecampError as error:
            return Refused(file, str(error))

    def examine_content(self, file: str, content: bytes) -> Examined | Refused:
        try:
            photo = decode(content)
        except EyecampError as error:
            return Refused(file, str(error))
        try:
            analysis = analyse(photo, self.bundle, self.published)
        except Exception as error:  # whatever failed, the queue must go on, and not as healthy
            cause = type(error).__name__
            return Refused(
                file, f"The analysis failed ({cause}). Take another photograph.", content
            )
        return Examined(file, content, analysis, decide_photograph(analysis.findings, self.policy))

    def as_json(self, result: Examined | Refused) -> dict[str, Any]:
        if isinstance(result, Refused):
            return {"file": result.file, "status": "refused", "error": result.error}
        findings = result.analysis.findings
        line: dict[str, Any] = {"file": result.file, "status": "ok", "eye": findings.eye}
        line |= {"decision": result.decision.outcome, "reasons": result.decision.reasons}
        line |= msgspec.to_builtins(findings) | {"bundle": self.bundle.version}
        if findings.dr:
            line["dr"]["refer"] = any(retina_signs(findings.dr, None, self.policy))
        if other := findings.other_finding:
            line["other_finding"]["refer"] = any(other_signs(other, None, self.policy))
        if findings.glaucoma:
            line["glaucoma"]["refer"] = any(disc_signs(findings.glaucoma, None, self.policy))
        return line


def examiner_in(home: Path, published: bool = False, runtime: Runtime | None = None) -> Examiner:
    """With the home's models, runtime and policy as they are now."""
    policy = policy_in(home)
    return Examiner(_bundle(bundle_folder(home), runtime or runtime_in(home)), policy, published)


_bundle = lru_cache(maxsize=1)(load_bundle)


def side_by_side(work: Callable[[_In], _Out], items: Iterable[_In]) -> Iterator[_Out]:
    """Results in input order, with only a few in memory however many there are."""
    with ThreadPoolExecutor(_WORKERS) as pool:
        pending: deque[Future[_Out]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > _WORKERS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
