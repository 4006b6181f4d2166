"""Start or resume a camp, or practise."""

from datetime import date
from typing import ClassVar

from textual.binding import Binding, BindingType

from firmware_app.domain.camp import Sitting
from firmware_app.domain.errors import InputError
from firmware_app.domain.labels import typed_name
from firmware_app.screening.closing import left_behind, loose_ends
from firmware_app.screening.home import clock_date
from firmware_app.screening.settings import Settings
from firmware_app.tui.device import device, leave
from firmware_app.tui.dialogs import Answers, Field, Form, Menu, confirmation
from firmware_app.tui.page import flow
from firmware_app.tui.settings import choose_camera

_Start = tuple[str, str, date, Settings]


class Start(Form[_Start]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f2", "practise", "Practice"),
        Binding("f3", "device", "This device"),
        Binding("escape", "leave", "Quit", key_display="Esc"),
    ]

    def __init__(self, last: tuple[Sitting, bool] | None, settings: Settings) -> None:
        self._last, self._settings = last[0] if last else None, settings
        going = last[0] if last and last[1] else None
        behind = self._last is not None and clock_date() < self._last.today
        fields = [
            Field("place", "Place", going.place if going else ""),
            Field("operator", "Your name", going.operator if going else ""),
            Field(
                "date", "Today's date", "" if behind else str(clock_date()), hint="year-month-day"
            ),
        ]
        if not settings.pin_hash:
            fields += [
                Field("pin", "Choose a PIN for the lock", hint="4 digits or more", secret=True),
                Field("again", "The PIN again", secret=True),
            ]
        title = "Resume this camp, or type another place" if going else "Start a camp"
        super().__init__(f"\n{title}\n", fields, self._read)

    def _read(self, answers: Answers) -> _Start:
        place = answers.read("place", lambda text: typed_name(text, "A place"))
        operator = answers.read("operator", lambda text: typed_name(text, "Your name"))
        today, settings = answers.read("date", _iso_date), self._settings
        if "pin" in answers:
            settings = answers.read("pin", settings.with_pin)
            if answers["pin"] != answers["again"]:
                answers.last_read = "again"
                raise InputError("The two PINs differ.")
        return place, operator, today, settings

    @flow
    async def accept(self, value: _Start) -> None:
        place, operator, today, settings = value
        text = f"Is today {today:%A} {today.day} {today:%B %Y}?\nThe device's clock may be wrong."
        if self._last and today < self._last.today:
            text += f"\nThe last camp day was later than that: {self._last.today}."
        if not await self.ask(confirmation(text, "Yes, that is today")):
            self.set_focus(self.query_one("#date"))
            return
        ended = left_behind(self.eyecamp.store, place, today)
        if ended and (ends := loose_ends(ended)):
            about = f"The camp at {ended.sitting.place} on {ended.sitting.today} is not finished."
            answers = [
                (False, "Go back"),
                (True, "Close it, and put its people on the follow-up list"),
            ]
            if not await self.ask(Menu("\n".join([about, *ends]), answers)):
                return
        if not self._settings.pin_hash:
            settings = await choose_camera(self, settings) or settings
            self.eyecamp.change_settings(settings)
        self.eyecamp.begin(place, operator, today)

    @flow
    async def action_device(self) -> None:
        await device(self)

    @flow
    async def action_leave(self) -> None:
        await leave(self)

    def action_practise(self) -> None:
        self.eyecamp.begin("Practice", "Trainee", clock_date(), practice=True)


def _iso_date(text: str) -> date:
    try:
        today = date(*map(int, text.replace("/", "-").split("-")))
    except (ValueError, TypeError, OverflowError):
        today = date.min
    if not 2025 <= today.year < 2100:
        raise InputError("Write today's date as year-month-day, such as 2027-03-25.")
    return today
