"""Press keys in the real app, and read its screen."""

import asyncio
import os
import re
import time
from pathlib import Path

from firmware_app.tui.app import Eyecamp

SNAPSHOTS = Path(__file__).with_name("snapshots")


class Technician:
    def __init__(self, pilot):
        self.pilot, self.app, self.presses = pilot, pilot.app, 0

    def screen(self):
        strips = self.app.screen._compositor.render_strips()
        return "\n".join(strip.text.rstrip() for strip in strips)

    async def press(self, *keys):
        for key in keys:
            self.presses += 1
            await self.pilot.press(key)

    async def type(self, text):
        """A line break is Enter."""
        await self.pilot.press(*("enter" if letter == "\n" else letter for letter in text))

    async def see(self, *texts):
        deadline = time.monotonic() + 20
        while not all(text in " ".join(self.screen().split()) for text in texts):
            assert time.monotonic() < deadline, f"no {texts} in\n{self.screen()}"
            await asyncio.sleep(0.05)

    async def snapshot(self, name):
        """Pictures and measurements vary by machine, so they are masked. UPDATE=1 rewrites."""
        await self.pilot.pause(0.3)
        assert self.screen().isascii(), self.screen()
        lines = self.screen().split("\n")
        for picture in self.app.screen.query("Picture"):
            x, y, width, height = picture.region
            lines[y : y + height] = [
                line[:x].rstrip() if width else line for line in lines[y : y + height]
            ]
        varying = r"\d+\.\d+|(?<=sms )\d+|(?<=ages )\d+|(?<=wool )\d+|(?<=Temperature: ).*"
        text = re.sub(varying, "9", "\n".join(lines)) + "\n"
        path = SNAPSHOTS / f"{name}.txt"
        if os.environ.get("UPDATE"):
            path.write_text(text)
        assert text == path.read_text()

    async def start(self, place="Melur", pin="2468"):
        await self.see("Today's date")
        await self.type(f"{place}\nAnita\n2027-03-25\n" + f"{pin}\n{pin}\n" * bool(pin))
        await self.see("Is today Thursday 25 March 2027?")
        await self.press("enter")

    async def watch(self, folder):
        folder.mkdir(exist_ok=True)
        await self.see("Where do photographs come from?")
        await self.press("down", "enter")
        await self.type(f"{folder}\n\n")

    async def resume(self):
        await self.see("locked")
        await self.type("2468\n")
        await self.see("Resume this camp")
        await self.type("\n\n2027-03-25\n")
        await self.see("Is today")
        await self.press("enter")
        await self.see("Find or scan")

    async def details(self, age="61", symptoms="nnn", token=""):
        """From the name onwards."""
        await self.see("Age or birth date")
        await self.type("\n".join(["", age, "f", "Melur", "", "unknown", *symptoms, "y", token]))
        await self.press("f10")


def work(home, steps, size=(80, 24)):
    async def run():
        async with Eyecamp(home).run_test(size=size) as pilot:
            await steps(Technician(pilot))

    asyncio.run(run())
