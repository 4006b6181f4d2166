"""Looking after the device: health, backups, models and power. None of it needs an open camp."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from firmware_app.cameras.drives import drives, sticks
from firmware_app.domain.errors import InputError
from firmware_app.domain.recovery_key import RecoveryKey
from firmware_app.domain.updates import ENDING
from firmware_app.records.store import open_store
from firmware_app.tui.dialogs import Answers, Field, Form, Menu, confirmation, filled
from firmware_app.tui.health import HealthPage
from firmware_app.tui.page import Page, flow
from firmware_app.tui.widgets import plain
from firmware_app.upkeep import appliance, backup, restore, updates
from firmware_app.upkeep.archive import BACKUPS
from firmware_app.upkeep.settings_files import reset_unusable


async def device(page: Page[Any], damaged: bool = False) -> None:
    between_camps = not page.eyecamp.is_at_camp
    options = [
        (_health, "Check this device's health"),
        *[(_back_up, "Back up to a USB stick")] * (not damaged),
        *[(_restore, "Restore a backup")] * between_camps,
        *[(_start_afresh, "Set a damaged store aside, and start with an empty one")]
        * between_camps,
        *[(_reset_settings, "Set damaged settings aside")] * damaged,
        (_models, "Update the models, or roll them back"),
        (leave, "Shut down" if appliance.is_appliance() else "Quit"),
    ]
    if chosen := await page.ask(Menu("This device", options)):
        await chosen(page)


async def leave(page: Page[Any]) -> None:
    if appliance.is_appliance():
        if not await page.ask(confirmation("Shut the device down?", "Yes, shut down")):
            return
        appliance.power_off()
    page.app.exit()


async def _slowly(page: Page[Any], work: Callable[[], str]) -> None:
    page.say("Working...")
    page.say(await asyncio.to_thread(work))


async def _health(page: Page[Any]) -> None:
    await page.ask(HealthPage())


async def ask_for_stick(page: Page[Any], title: str) -> Path | None:
    found = await asyncio.to_thread(sticks)
    if len(found) > 1:
        chosen: Path | None = await page.ask(Menu(title, [(each, str(each)) for each in found]))
        return chosen
    if appliance.is_appliance() and not found:
        raise InputError("Put in a stick whose name starts with EYECAMP. Others are only read.")
    field = Field("folder", "The stick's folder", str(found[0]) if found else "")
    given = await page.ask(Form(f"\n{title}\n", [field], filled))
    return Path(given["folder"]).expanduser() if given else None


async def _back_up(page: Page[Any]) -> None:
    home = page.eyecamp.home
    if backup.state_in(home) is None and not await _new_key(page):
        return
    if stick := await ask_for_stick(page, "Back up"):

        def work() -> str:
            with open_store(home) as store:
                return backup.back_up(store, stick)

        await _slowly(page, work)


async def _new_key(page: Page[Any]) -> bool:
    key = RecoveryKey.new()

    def read(answers: Answers) -> bool:
        if RecoveryKey.parse(answers["key"]) != key:
            raise InputError("That is another key.")
        backup.use_key(page.eyecamp.home, key)
        return True

    title = f"\nOnly this recovery key will open the backups. Copy it onto paper.\n\n  {key}\n"
    return bool(await page.ask(Form(title, [Field("key", "Type it from the paper")], read)))


async def _restore(page: Page[Any]) -> None:
    def read(answers: Answers) -> tuple[Path, RecoveryKey]:
        return Path(filled(answers)["folder"]).expanduser(), answers.read("key", RecoveryKey.parse)

    holding = [str(d) for d in await asyncio.to_thread(drives) if (d / BACKUPS).is_dir()]
    fields = [
        Field("folder", "The stick's folder", next(iter(holding), "")),
        Field("key", "Recovery key"),
    ]
    if given := await page.ask(Form("\nRestore a backup\n", fields, read)):
        stick, key = given
        found = await asyncio.to_thread(restore.backups_on, stick, key)
        options = [(archive.folder, restore.described(index)) for archive, index in found]
        if folder := await page.ask(Menu("Restore which?", options)):
            await _replace_store(page, lambda: restore.restore(page.eyecamp.home, folder, key))


async def _start_afresh(page: Page[Any]) -> None:
    def read(answers: Answers) -> bool:
        if answers["word"].upper() != "EMPTY":
            raise InputError("Type EMPTY, or press Esc.")
        return True

    title = "\nNo earlier patient will be found. If there is a backup, restore it instead.\n"
    if await page.ask(Form(title, [Field("word", "Type EMPTY")], read)):
        await _replace_store(page, lambda: restore.start_afresh(page.eyecamp.home))


async def _reset_settings(page: Page[Any]) -> None:
    await _replace_store(page, lambda: reset_unusable(page.eyecamp.home))


async def _replace_store(page: Page[Any], work: Callable[[], str]) -> None:
    await _slowly(page, work)
    page.eyecamp.reopen()


async def _models(page: Page[Any]) -> None:
    home = page.eyecamp.home
    files = await asyncio.to_thread(lambda: [f for d in drives() for f in d.glob(f"[!.]*{ENDING}")])
    options: list[tuple[Callable[[], str], str]] = [
        (partial(updates.install, home, file), f"Install {file}") for file in files
    ]
    text = "\n".join([*updates.status(home), *["No stick with an update is in."] * (not files)])
    options.append((partial(updates.roll_back, home), "Go back to the models before"))
    if work := await page.ask(Menu(text, [(None, "Leave them as they are"), *options])):
        await _slowly(page, work)
        if isinstance(page, Rescue):
            page.eyecamp.reopen()
        page.eyecamp.revive_station()


class Rescue(Page[None]):
    """In place of the start screen, when the store or the models cannot be used."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f3", "device", "Put it right"),
        Binding("escape", "back", "Try again", key_display="Esc"),
    ]

    def __init__(self, fault: str) -> None:
        super().__init__()
        self._fault = fault

    def body(self) -> ComposeResult:
        yield Static(
            plain(f"\nSCREENING CANNOT START.\n\n{self._fault}\n\nNothing has been deleted.")
        )

    def action_back(self) -> None:
        self.eyecamp.reopen()

    @flow
    async def action_device(self) -> None:
        await device(self, damaged=True)
