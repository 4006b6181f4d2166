"""Choose the camera, the printer, the clinics and the lock."""

import asyncio
from typing import Any

import msgspec

from firmware_app.domain.camp import Language
from firmware_app.domain.errors import InputError
from firmware_app.domain.labels import typed_name
from firmware_app.reports.printing import Paper, printers
from firmware_app.screening.own_policy import change_policy
from firmware_app.screening.settings import CameraKind, Settings
from firmware_app.tui.dialogs import Answers, Field, Form, Menu
from firmware_app.tui.page import Page

_CAMERAS = [
    (CameraKind.CARD, "A card or USB drive, docked now and then"),
    (CameraKind.FOLDER, "A folder that the camera fills"),
    (CameraKind.USB_VIDEO, "A USB video camera"),
    (CameraKind.PI, "A camera on the Raspberry Pi's own port"),
    (CameraKind.DICOM, "A camera that sends DICOM over the network"),
]
_NO_PRINTER = "-"


async def choose_camera(page: Page[Any], now: Settings) -> Settings | None:
    kind = await page.ask(Menu("Where do photographs come from?", _CAMERAS))
    if kind is None:
        return None
    folder = now.folder * (kind is now.camera)
    numbers = Field(
        "numbers_are_ids",
        "Numbers in names are",
        str(now.numbers_are_ids).lower(),
        {"false": "counters", "true": "IDs that we type"},
    )
    red, blue = now.pi_colour_gains
    fields = {
        CameraKind.CARD: [
            Field("folder", "Card is mounted at", folder, hint="empty: look for it"),
            numbers,
        ],
        CameraKind.FOLDER: [Field("folder", "Folder", folder), numbers],
        CameraKind.USB_VIDEO: [Field("video_device", "Device number or path", now.video_device)],
        CameraKind.PI: [
            Field("pi_exposure_us", "Exposure, microseconds", str(now.pi_exposure_us)),
            Field("pi_gain", "Gain", str(now.pi_gain)),
            Field("red", "Red gain", str(red)),
            Field("blue", "Blue gain", str(blue)),
        ],
        CameraKind.DICOM: [
            Field("dicom_address", "This device's address", now.dicom_address),
            Field("dicom_port", "Port", str(now.dicom_port)),
        ],
    }

    def read(answers: Answers) -> Settings:
        gains = (
            {"pi_colour_gains": (answers.pop("red"), answers.pop("blue"))}
            if "red" in answers
            else {}
        )
        return now.changed(camera=kind, **answers, **gains)

    chosen: Settings | None = await page.ask(
        Form(f"\n{dict(_CAMERAS)[kind]}\n", fields[kind], read)
    )
    return chosen


async def choose_printer(page: Page[Any], now: Settings) -> Settings | None:
    names = [*await asyncio.to_thread(printers), *filter(None, [now.printer])]
    options = {_NO_PRINTER: "none: copy by hand"} | {name: name for name in names}
    fields = [
        Field("printer", "Printer", now.printer or _NO_PRINTER, options),
        Field("paper", "Paper", now.paper.value, {paper.value: paper.value for paper in Paper}),
        Field(
            "language", "Slips' language", now.language.value, {n.value: n.value for n in Language}
        ),
    ]

    def read(answers: Answers) -> Settings:
        return now.changed(
            **answers | {"printer": "" if answers["printer"] == _NO_PRINTER else answers["printer"]}
        )

    chosen: Settings | None = await page.ask(Form("\nPrinter and slips\n", fields, read))
    return chosen


async def choose_lock(page: Page[Any], now: Settings) -> Settings | None:
    fields = [
        Field("minutes", "Lock after minutes idle", f"{now.lock_minutes:g}"),
        Field("pin", "New PIN", hint="empty: keep it", secret=True),
        Field("again", "The new PIN again", secret=True),
    ]

    def read(answers: Answers) -> Settings:
        if answers["pin"] != answers["again"]:
            raise InputError("The two PINs differ.")
        changed = now.changed(lock_minutes=answers["minutes"])
        return answers.read("pin", changed.with_pin) if answers["pin"] else changed

    chosen: Settings | None = await page.ask(Form("\nThe lock\n", fields, read))
    return chosen


async def name_clinics(page: Page[Any]) -> None:
    policy = page.desk.policy
    clinics = msgspec.structs.asdict(policy.clinics)
    fields = []
    for key, name in clinics.items():
        phone = getattr(policy.phones, key)
        fields += [
            Field(key, f"{key.capitalize()} clinic", name),
            Field(f"{key}_phone", "  its phone", phone),
        ]

    def save(answers: Answers) -> bool:
        names = {
            key: answers.read(key, lambda text: typed_name(text, "A clinic")) for key in clinics
        }
        phones = {
            key: answers.read(f"{key}_phone", lambda text: text and typed_name(text, "A phone"))
            for key in clinics
        }
        change_policy(page.desk.store.home, {"clinics": names, "phones": phones})
        return True

    await page.ask(
        Form("\nWhere people are sent. Slips of new visits will say this.\n", fields, save)
    )
