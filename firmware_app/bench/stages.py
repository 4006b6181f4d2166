"""Where an analysis spends its time. A profiler watches the real pipeline."""

import cProfile
import time
from collections.abc import Callable, Iterator
from typing import Any

from firmware_app.analysis.contrast import local_contrast
from firmware_app.analysis.glaucoma import score_glaucoma
from firmware_app.analysis.haemoglobin import measure_haemoglobin
from firmware_app.analysis.lesions import find_lesions
from firmware_app.analysis.optic_disc import outline_disc
from firmware_app.analysis.pipeline import analyse
from firmware_app.analysis.second_opinion import second_opinion
from firmware_app.analysis.sharpness import sharpness
from firmware_app.analysis.survey import survey
from firmware_app.bench.timing import RUNS, Cost, Row
from firmware_app.inference.bundle import Bundle
from firmware_app.photo.field import find_field, whole_view
from firmware_app.photo.reader import decode
from firmware_app.reports.overlay import overlay_jpeg

_STAGES: dict[str, Callable[..., Any]] = {
    "decode": decode,
    "find the field": find_field,
    "resample": whole_view,
    "survey": survey,
    "sharpness": sharpness,
    "disc and cup": outline_disc,
    "haemoglobin": measure_haemoglobin,
    "glaucoma": score_glaucoma,
    "lesions": find_lesions,
    "  of which contrast": local_contrast,
    "grader": second_opinion,
    "overlay, when stored": overlay_jpeg,
}


def stage_rows(content: bytes, bundle: Bundle) -> Iterator[Row]:
    def milliseconds(clock: Callable[[], float]) -> dict[object, float]:
        with cProfile.Profile(clock) as profile:
            for _ in range(RUNS):
                overlay_jpeg(analyse(decode(content), bundle))
        return {entry.code: 1000 * entry.totaltime / RUNS for entry in profile.getstats()}

    wall, processor = milliseconds(time.perf_counter), milliseconds(time.process_time)
    for name, stage in _STAGES.items():
        yield Cost(wall.get(stage.__code__, 0), processor.get(stage.__code__, 0)).row("stage", name)
