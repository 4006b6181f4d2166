"""What every screen has: a heading, a message line and its keys."""

import asyncio
import functools
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, ClassVar, Concatenate, ParamSpec, TypeVar, cast

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import Screen
from textual.widgets import Static

from firmware_app.domain.errors import EyecampError
from firmware_app.records.store import Store, open_store
from firmware_app.screening.desk import Desk
from firmware_app.tui.widgets import plain

if TYPE_CHECKING:
    from firmware_app.tui.app import Eyecamp

_Result = TypeVar("_Result")
_Page = TypeVar("_Page", bound="Page[Any]")
_Arguments = ParamSpec("_Arguments")


class Page(Screen[_Result | None]):
    """Commands are function keys, so that a barcode scanner's letters can never give one."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "back", "Back", key_display="Esc")]
    busy = False
    needs_camp = True

    @property
    def eyecamp(self) -> "Eyecamp":
        return cast("Eyecamp", self.app)

    @property
    def desk(self) -> Desk:
        return self.eyecamp.desk

    def body(self) -> ComposeResult:
        yield from ()

    def reload(self) -> None:
        """Show the store as it is now."""

    def compose(self) -> ComposeResult:
        yield Static(id="heading")
        yield from self.body()
        with Vertical(id="foot"):
            yield Static(id="message")
            yield Static(id="keys")

    def on_screen_resume(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        try:
            if self.eyecamp.is_at_camp or not self.needs_camp:
                self.reload()
        except (EyecampError, OSError) as error:
            self.eyecamp.message = str(error)
        self.show_frame()

    def show_frame(self) -> None:
        if not self.query("#keys"):
            return
        self.query_one("#heading", Static).update(plain(self.eyecamp.heading(self.size.width)))
        message = self.query_one("#message", Static)
        message.update(plain(self.message()))
        message.display = bool(self.message())
        shown = [
            b for _, b, on, _ in self.active_bindings.values() if on and b.show and b.description
        ]
        lines = [""]
        for binding in sorted(
            shown, key=lambda b: (b.key == "escape", len(b.key) > 3, len(b.key), b.key)
        ):
            key = f"{binding.key_display or binding.key.capitalize()} {binding.description}  "
            lines += [""] * (len(lines[-1] + key) > self.size.width + 2)
            lines[-1] += key
        self.query_one("#keys", Static).update(plain("\n".join(line.rstrip() for line in lines)))

    def message(self) -> str:
        return self.eyecamp.message

    def say(self, text: str) -> None:
        self.eyecamp.say(text)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not self.busy

    def leave(self, result: _Result | None = None) -> None:
        """Textual would close whatever is on top, even the lock."""
        if self.is_active:
            self.dismiss(result)

    def action_back(self) -> None:
        self.leave()

    async def ask(self, page: "Page[Any]") -> Any:
        return await self.app.push_screen_wait(page)

    async def in_the_background(self, work: Callable[[Store], object]) -> None:
        """Do slow work on a connection of its own, and say how it went."""
        home = self.desk.store.home

        def run() -> str:
            with open_store(home) as store:
                return str(work(store))

        await self.slowly(run)

    async def slowly(self, work: Callable[[], str]) -> None:
        self.say("Working...")
        self.say(await asyncio.to_thread(work))


def flow(
    steps: Callable[Concatenate[_Page, _Arguments], Awaitable[None]],
) -> Callable[Concatenate[_Page, _Arguments], None]:
    """Run steps that may ask questions, one flow a page at a time. A refusal becomes a message."""

    @functools.wraps(steps)
    def start(page: _Page, /, *arguments: _Arguments.args, **named: _Arguments.kwargs) -> None:
        async def run() -> None:
            try:
                await steps(page, *arguments, **named)
            except (EyecampError, OSError) as error:
                page.say(str(error))
            finally:
                page.busy = False
            if page.is_attached and page.is_active:
                page.redraw()

        if not page.busy:
            page.busy = True
            page.app.run_worker(run())

    return start
