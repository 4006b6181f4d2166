"""Latency, memory and heat. The limits are what a camp can bear, not what a laptop does."""

import os
import statistics
import time
from datetime import date
from functools import partial
from itertools import count, takewhile
from pathlib import Path

import pytest
from PIL import ImageOps

from firmware_app.bench.camp_day import ui_rows
from firmware_app.bench.pictures import jpeg
from firmware_app.bench.timing import cost_of
from firmware_app.domain.arrivals import Claim
from firmware_app.records.store import open_store
from firmware_app.screening import sensors
from firmware_app.screening.closing import open_camp
from firmware_app.screening.examine import examiner_in, side_by_side
from firmware_app.screening.intake import study, take_in


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def test_a_photograph_takes_under_ten_seconds(home, sources):
    analysis = partial(examiner_in(home).examine_content, "", jpeg(sources["lesions"], 10))
    assert cost_of(analysis).wall_ms < 10_000


def test_a_docking_fits_in_400_megabytes(home, sources, tmp_path):
    eyes = [jpeg(eye, 10) for eye in (ImageOps.mirror(sources["sparse"]), sources["sparse"])]
    assert max(row.peak_mb for row in ui_rows(home, tmp_path, eyes)) <= 400


def test_memory_stays_flat(home, sources, pytestconfig):
    shots = [jpeg(source, size) for source in sources.values() for size in (0.5, 2)]
    examiner, sizes = examiner_in(home), []

    def studied(number):
        content = shots[number % len(shots)] + str(number).encode()
        return study(examiner, "card", str(number), content, Claim())

    with open_store(home) as store:
        desk = open_camp(store, "Melur", "Anita", date(2027, 3, 25))
        for each in side_by_side(studied, range(pytestconfig.getoption("photographs"))):
            take_in(desk, each, each.arrived.name)
            sizes.append(resident_mb())
    fifth = len(sizes) // 5
    early, late = statistics.median(sizes[fifth : 2 * fifth]), statistics.median(sizes[-fifth:])
    print(f"{len(sizes)} photographs: {early:.0f} MB early, {late:.0f} MB late")
    assert late < early + 20


def test_full_load_neither_overheats_nor_slows(home, sources, pytestconfig):
    if sensors.celsius() is None:
        pytest.skip("needs a thermometer")
    end = time.monotonic() + 60 * pytestconfig.getoption("minutes")
    analysis = partial(examiner_in(home).examine_content, "", jpeg(sources["lesions"], 10))
    seconds = []
    turns = takewhile(lambda _: time.monotonic() < end, count())
    for cost in side_by_side(lambda _: cost_of(analysis, 1), turns):
        seconds.append(cost.wall_ms)
        assert sensors.celsius() < sensors.HOT_C
        assert not sensors.under_voltage()
    assert statistics.median(seconds[-20:]) < 1.3 * statistics.median(seconds[:20])
