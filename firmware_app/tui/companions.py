"""A visit's other tests. Their modules load numerics, so each is imported when it is chosen."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from textual.app import ComposeResult
from textual.widgets import Static

from firmware_app.domain.companions import Companion, Method
from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye
from firmware_app.records.store import Store, open_store
from firmware_app.records.visits import VisitRecord
from firmware_app.screening.companions import record
from firmware_app.sheets import Row
from firmware_app.tui.dialogs import Answers, Field, Form, Menu, confirmation
from firmware_app.tui.page import Page
from firmware_app.tui.pictures import Picture
from firmware_app.tui.widgets import plain

_TESTS = {
    Method.DIAGNOSIS: "Differential diagnosis, from the photographs and what you saw",
    Method.TEARS: "Tear proteins, from the laboratory's table",
    Method.OCT: "OCT B-scan",
    Method.PERIMETRY: "Visual field",
}
_EYE = Field("eye", "Eye", options={eye.value: eye.value for eye in Eye})
_UNSEEN = "-"
_Results = tuple[Sequence[Companion], Sequence[str], bytes | None]
"""With lines that explain them, and a picture."""
_Work = Callable[[Store, VisitRecord], _Results]


class _Layers(Page[None]):
    def __init__(self, png: bytes) -> None:
        super().__init__()
        self._png = png

    def body(self) -> ComposeResult:
        yield Static(plain("Do the lines follow the layers? Esc goes on."), classes="title")
        yield Picture()

    def reload(self) -> None:
        self.query_one(Picture).show(self._png)


async def other_tests(page: Page[Any], visit: str) -> None:
    if (method := await page.ask(Menu("Other tests", list(_TESTS.items())))) is None:
        return
    store = page.desk.store
    forms = {Method.TEARS: _tears, Method.OCT: _oct, Method.PERIMETRY: _field}
    work = await page.ask(forms[method]() if method in forms else _checklist(store.home))
    if work is None:
        return

    def run() -> _Results:
        with open_store(store.home) as own:
            results: _Results = work(own, own.visits.get(visit))
        return results

    page.say("Working...")
    companions, lines, picture = await asyncio.to_thread(run)
    page.say("")
    if picture:
        await page.ask(_Layers(picture))
    text = "\n".join([*map(str, companions), *lines, "", "Once stored, it cannot be taken back."])
    if await page.ask(confirmation(text, "Store it on this visit", "Discard it")):
        page.say(
            [
                record(store, store.visits.get(visit), each, page.desk.sitting.today)
                for each in companions
            ][-1]
        )


def _file(text: str) -> Path:
    if not (path := Path(text).expanduser()).is_file():
        raise InputError(f"There is no file '{text}'.")
    return path


def _number(text: str) -> float | None:
    return Row({"this line": text}, "", "").number("this line")


def _checklist(home: Path) -> Form[_Work]:
    from firmware_app.screening import diagnosing

    beliefs = diagnosing.beliefs_in(home)

    def submit(answers: Answers) -> _Work:
        eye = Eye(answers["eye"])
        states = {name: answers[f"m{n}"] for n, name in enumerate(beliefs.manifestations)}
        seen = {name: state for name, state in states.items() if state != _UNSEEN}

        def work(store: Store, visit: VisitRecord) -> _Results:
            found = diagnosing.diagnose(
                beliefs, diagnosing.photographs_of(store, visit.visit, eye), seen
            )
            why = [f"  {name}, from {'; '.join(own)}" for name, own in found.driven_by.items()]
            return [diagnosing.as_companion(beliefs, found, eye, seen)], why[:6], None

        return work

    fields = [
        Field(
            f"m{n}", name.capitalize(), _UNSEEN, {state: state for state in (_UNSEEN, *own.states)}
        )
        for n, (name, own) in enumerate(beliefs.manifestations.items())
    ]
    title = "Mark only what you looked for: '-' is not the same as absent. Then F10."
    return Form(title, [_EYE, *fields], submit)


def _tears() -> Form[_Work]:
    from firmware_app.companions.tears.samples import read_samples
    from firmware_app.screening.measuring import tear_results

    def submit(answers: Answers) -> _Work:
        path = answers.read("file", _file)

        def work(store: Store, visit: VisitRecord) -> _Results:
            if not (rows := list(tear_results(store, read_samples(path), visit))):
                raise InputError("No sample in that table has this person's ID or token.")
            named = [
                f"From the sample called {sample}. Is it this person's?" for sample, _, _ in rows
            ]
            return [result for _, _, result in rows], named, None

        return work

    return Form("\nTear proteins\n", [Field("file", "The laboratory's table")], submit)


def _oct() -> Form[_Work]:
    from firmware_app.companions.oct.scans import Scale
    from firmware_app.screening.measuring import oct_result

    def submit(answers: Answers) -> _Work:
        path, eye = answers.read("file", _file), Eye(answers["eye"])
        width, microns = answers.read("width", _number), answers.read("microns", _number)
        scale = Scale(width, microns) if width and microns else None

        def work(store: Store, _visit: VisitRecord) -> _Results:
            result = oct_result(store.home, path, scale, eye)
            return [result.companion], [], result.picture

        return work

    fields = [
        _EYE,
        Field("file", "Picture or .vol file"),
        Field("width", "Width in mm", hint="not for .vol"),
        Field("microns", "Microns a pixel, down", hint="not for .vol"),
    ]
    return Form("\nOCT B-scan through the fovea\n", fields, submit)


def _field() -> Form[_Work]:
    from firmware_app.screening.measuring import field_result, hb_index

    def submit(answers: Answers) -> _Work:
        path, eye = answers.read("file", _file), Eye(answers["eye"])
        if (given := answers.read("md", _number)) is None:
            raise InputError("Type the MD from the printout.")
        defect = -given if answers["kind"] == "humphrey" else given
        return lambda store, visit: (
            [field_result(store.home, path, defect, hb_index(store, visit, eye), eye)],
            [],
            None,
        )

    kinds = {"humphrey": "Humphrey: minus is worse", "octopus": "Octopus"}
    fields = [
        _EYE,
        Field("file", "Table of thresholds"),
        Field("md", "MD in dB"),
        Field("kind", "Kind of MD", options=kinds),
    ]
    return Form("\nVisual field\n", fields, submit)
