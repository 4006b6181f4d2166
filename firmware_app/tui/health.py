"""The doctor's checks, shown as they finish."""

import asyncio

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from firmware_app.tui.page import Page
from firmware_app.tui.widgets import plain


class HealthPage(Page[None]):
    def body(self) -> ComposeResult:
        with VerticalScroll():
            yield Static(plain("\nChecking..."), id="text")

    def on_mount(self) -> None:
        self.run_worker(self._check())

    async def _check(self) -> None:
        from firmware_app.upkeep.doctor import Health, examine_device  # slow to import

        checks = examine_device(self.eyecamp.home, self.eyecamp.camera_status)
        lines, faults = list[str](), 0
        text = self.query_one("#text", Static)
        while finding := await asyncio.to_thread(next, checks, None):
            is_fault = finding.health is not Health.OK
            lines.insert(faults if is_fault else len(lines), str(finding))
            faults += is_fault
            text.update(plain("\n".join(["Checking...", *lines])))
        text.update(plain("\n".join([f"Checked. Things to put right: {faults}.", *lines])))
