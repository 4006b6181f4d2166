"""Time the UI: its first screen, standing idle, and a docking from card to slips."""

import os
from collections.abc import Iterator
from contextlib import closing
from datetime import date
from pathlib import Path

from firmware_app.bench.console import F4, Console
from firmware_app.bench.pictures import fill
from firmware_app.bench.timing import Row
from firmware_app.domain.person import Person
from firmware_app.records.store import open_store
from firmware_app.screening.closing import open_camp
from firmware_app.screening.registration import Registration, check_in
from firmware_app.screening.settings import Settings, save_settings

_TODAY = date(2027, 3, 25)
IDLE_S = 15.0
_A_FULL_CARD = 1200


def ui_rows(home: Path, work: Path, eyes: list[bytes], people: int = 10) -> Iterator[Row]:
    """Slips are drawn as for a printer, and handed to a stand-in that drops them."""
    ids = [f"MEL{number:04}" for number in range(people)]
    with open_store(home) as store:
        desk = open_camp(store, "Melur", "Anita", _TODAY)
        for each in ids:
            check_in(desk, Registration(Person(f"Person {each}", "1961"), each))
    for side, content in enumerate(eyes):
        names = [f"DCIM/{each}/{2 * side + shot}.jpg" for each in ids for shot in (1, 2)]
        fill(work / "card", content, names)
    (work / "docked").mkdir()
    for name, script in (("lp", "cat >/dev/null"), ("lpstat", "")):
        (work / name).write_text(f"#!/bin/sh\n{script}\n")
        (work / name).chmod(0o700)
    save_settings(home, Settings(folder=str(work / "docked"), printer="none").with_pin("2468"))

    with closing(Console(home, PATH=f"{work}:{os.environ['PATH']}")) as ui:
        ui.type("", "locked")
        yield ui.lap().row("ui", "first screen")
        ui.type("2468\r", "Resume")
        ui.type(f"\r\r{_TODAY}\r", "Is today")
        ui.idle(0.5)
        ui.type("\r", "no card")
        yield _idle(ui, "idle")
        (work / "card").rename(work / "docked" / "card")
        ui.type("", " slip")
        for _ in ids:
            ui.type("\r", "F4 Slip")
            ui.type(F4, "Slip sent to the printer")
        yield ui.lap().row("ui", f"{4 * people} photographs to {people} slips")
        fill(work / "docked/card/DCIM", b"", [f"{n // 100}/{n}.txt" for n in range(_A_FULL_CARD)])
        yield _idle(ui, f"idle, {_A_FULL_CARD} files on the card")


def _idle(ui: Console, name: str) -> Row:
    ui.idle(IDLE_S / 4)
    ui.lap()
    ui.idle(IDLE_S)
    cost = ui.lap()
    return cost.row("ui", name, f"{cost.processor_ms / cost.wall_ms:.1%} of a core")
