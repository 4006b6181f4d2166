"""Looking after the device: health, backups, models and power. None of it needs an open camp."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

from firmware_app.cameras.drives import drives
from firmware_app.domain.updates import ENDING
from firmware_app.tui.backups import back_up, reset_settings, restore_backup, start_afresh
from firmware_app.tui.dialogs import Menu, confirmation
from firmware_app.tui.health import HealthPage
from firmware_app.tui.page import Page
from firmware_app.upkeep import appliance, updates


async def device(page: Page[Any]) -> None:
    between_camps, damaged = not page.eyecamp.is_at_camp, bool(page.eyecamp.fault)
    options = [
        (_health, "Check this device's health"),
        *[(back_up, "Back up to a USB stick")] * (not damaged),
        *[(restore_backup, "Restore a backup")] * between_camps,
        *[(start_afresh, "Set a damaged store aside, and start with an empty one")] * between_camps,
        *[(reset_settings, "Set damaged settings aside")] * damaged,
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


async def _health(page: Page[Any]) -> None:
    await page.ask(HealthPage())


async def _models(page: Page[Any]) -> None:
    home = page.eyecamp.home
    files = await asyncio.to_thread(lambda: [f for d in drives() for f in d.glob(f"[!.]*{ENDING}")])
    options: list[tuple[Callable[[], str], str]] = [
        (partial(updates.install, home, file), f"Install {file}") for file in files
    ]
    text = "\n".join([*updates.status(home), *["No stick with an update is in."] * (not files)])
    options.append((partial(updates.roll_back, home), "Go back to the models before"))
    if work := await page.ask(Menu(text, [(None, "Leave them as they are"), *options])):
        await page.slowly(work)
        if page.eyecamp.fault:
            page.eyecamp.reopen()
        page.eyecamp.revive_station()
