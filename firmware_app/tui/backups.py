"""Backing up, and putting a damaged store right."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any

from firmware_app.cameras.drives import drives, sticks
from firmware_app.domain.errors import InputError
from firmware_app.domain.recovery_key import RecoveryKey
from firmware_app.records.store import open_store
from firmware_app.tui.dialogs import Answers, Field, Form, Menu, filled
from firmware_app.tui.page import Page
from firmware_app.upkeep import appliance, backup, restore
from firmware_app.upkeep.archive import BACKUPS
from firmware_app.upkeep.settings_files import reset_unusable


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


async def back_up(page: Page[Any]) -> None:
    home = page.eyecamp.home
    if backup.state_in(home) is None and not await _new_key(page):
        return
    if stick := await ask_for_stick(page, "Back up"):

        def work() -> str:
            with open_store(home) as store:
                return backup.back_up(store, stick)

        await page.slowly(work)


async def _new_key(page: Page[Any]) -> bool:
    key = RecoveryKey.new()

    def read(answers: Answers) -> bool:
        if RecoveryKey.parse(answers["key"]) != key:
            raise InputError("That is another key.")
        backup.use_key(page.eyecamp.home, key)
        return True

    title = f"\nOnly this recovery key will open the backups. Copy it onto paper.\n\n  {key}\n"
    return bool(await page.ask(Form(title, [Field("key", "Type it from the paper")], read)))


async def restore_backup(page: Page[Any]) -> None:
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


async def start_afresh(page: Page[Any]) -> None:
    def read(answers: Answers) -> bool:
        if answers["word"].upper() != "EMPTY":
            raise InputError("Type EMPTY, or press Esc.")
        return True

    title = "\nNo earlier patient will be found. If there is a backup, restore it instead.\n"
    if await page.ask(Form(title, [Field("word", "Type EMPTY")], read)):
        await _replace_store(page, lambda: restore.start_afresh(page.eyecamp.home))


async def reset_settings(page: Page[Any]) -> None:
    await _replace_store(page, lambda: reset_unusable(page.eyecamp.home))


async def _replace_store(page: Page[Any], work: Callable[[], str]) -> None:
    await page.slowly(work)
    page.eyecamp.reopen()
