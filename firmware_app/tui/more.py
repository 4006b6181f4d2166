"""What is needed once a day or less: settings, token cards, and files in and out."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from firmware_app.cameras.drives import drives, sticks
from firmware_app.domain.errors import InputError
from firmware_app.screening.home import unused_path
from firmware_app.tui import settings
from firmware_app.tui.centre import Erase, centre
from firmware_app.tui.device import device, leave
from firmware_app.tui.dialogs import YES_NO, Answers, Field, Form, Menu
from firmware_app.tui.overview import print_a4
from firmware_app.tui.page import Page
from firmware_app.upkeep.appliance import is_appliance

_OPTIONS = [
    ("camera", "Camera"),
    ("printer", "Printer, paper and language"),
    ("clinics", "Clinics and their phones"),
    ("cards", "Print token cards"),
    ("import", "Import a list of patients"),
    ("export", "Export the results"),
    ("centre", "Sync with the grading centre"),
    ("erase", "Erase a patient at their request"),
    ("pin", "PIN and idle time"),
    ("lock", "Lock now"),
    ("start", "Change the operator, camp or date, or start or stop practice"),
    ("device", "Health, backup and models"),
]
_SETTINGS = {
    "camera": settings.choose_camera,
    "printer": settings.choose_printer,
    "pin": settings.choose_lock,
}
_REAL_ONLY = ("camera", "import", "export", "centre")
_ORDERS = {"unknown": "unknown", "day": "day first", "month": "month first"}


async def more(page: Page[Any]) -> None:
    app = page.eyecamp
    options = [
        option for option in _OPTIONS if not (page.desk.practice and option[0] in _REAL_ONLY)
    ]
    options.append(("leave", "Shut down" if is_appliance() else "Quit"))
    chosen = await page.ask(Menu("More", options))
    asking: dict[str, Callable[[Page[Any]], Awaitable[None]]] = {
        "clinics": settings.name_clinics,
        "cards": _cards,
        "import": _import,
        "export": _export,
        "centre": centre,
        "device": device,
        "leave": leave,
    }
    at_once: dict[str, Callable[[], object]] = {
        "lock": app.lock,
        "start": app.to_start,
        "erase": lambda: app.push_screen(Erase()),
    }
    if chosen in _SETTINGS:
        app.change_settings(await _SETTINGS[chosen](page, app.settings) or app.settings)
    elif chosen in asking:
        await asking[chosen](page)
    elif chosen:
        at_once[chosen]()


def _path(answers: Answers) -> Answers:
    if not answers["path"]:
        raise InputError("Type the file's path.")
    return answers


def _a_table() -> str:
    files = (file for drive in drives() for file in sorted(drive.glob("[!.]*")))
    return next((str(file) for file in files if file.suffix.lower() in (".csv", ".xlsx")), "")


def _a_new_name() -> str:
    return next((str(unused_path(stick, "results", ".csv")) for stick in sticks()), "")


async def _import(page: Page[Any]) -> None:
    from firmware_app.screening.roster import import_roster

    fields = [
        Field("path", "CSV or xlsx file", await asyncio.to_thread(_a_table)),
        Field("order", "Date order", "unknown", _ORDERS),
    ]
    if answers := await page.ask(Form("\nImport a list of patients\n", fields, _path)):
        path, today = Path(answers["path"]).expanduser(), page.desk.sitting.today
        day_first = {"day": True, "month": False}.get(answers["order"])
        await page.in_the_background(lambda store: import_roster(store, path, today, day_first))


async def _export(page: Page[Any]) -> None:
    from firmware_app.screening.exports import export_to

    fields = [
        Field("path", "Save as", await asyncio.to_thread(_a_new_name)),
        Field("hidden", "De-identified, with photos?", "no", YES_NO),
    ]
    if answers := await page.ask(
        Form("\nExport the results. They are patient data.\n", fields, _path)
    ):
        path, hidden = Path(answers["path"]).expanduser(), answers["hidden"] == "yes"
        path = path.with_suffix("") if hidden and path.suffix == ".csv" else path  # a folder
        await page.in_the_background(lambda store: export_to(store, path, hidden))


async def _cards(page: Page[Any]) -> None:
    from firmware_app.screening.paperwork import save_cards

    def read(answers: Answers) -> tuple[int, int]:
        if not all(text.isdecimal() for text in answers.values()):
            raise InputError("Write the cards' numbers in digits.")
        return int(answers["first"]), int(answers["last"])

    fields = [Field("first", "First card", "1"), Field("last", "Last card", "210")]
    if numbers := await page.ask(Form("\nToken cards, 15 to a sheet of A4\n", fields, read)):
        page.say("Working...")
        path = await asyncio.to_thread(save_cards, page.desk.store.home, *numbers)
        page.say(f"The cards are saved as {path}{await print_a4(page, path)}")
