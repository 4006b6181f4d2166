"""Enrolling, syncing and erasing by key presses."""

from centre import Visitor
from driver import work

from firmware_app.tui.more import _OPTIONS

MORE = [key for key, _ in _OPTIONS]


def test_a_technician_needs_no_command_line(centre, desk, seen, tmp_path):
    seen("Wants Out"), seen("Erased Elsewhere")
    (stick := tmp_path / "stick").mkdir()

    async def steps(t):
        async def more(option):
            await t.press("f9")
            await t.see("Print token cards")
            await t.press(*["down"] * MORE.index(option), "enter")

        async def at_the_centre(place):
            await more("centre")
            await t.see("Sync now")
            await t.press(*["down"] * place, "enter")

        await t.start()
        await t.watch(tmp_path / "camera")
        await t.see("Wants Out")
        await more("centre")
        await t.see("Join a grading centre")
        t.app.screen.query_one("#token").value = centre.tokens[0]  # as a scanner would
        await t.type(f"{centre.url}\n\n\n")
        await t.see("as Jeep 1")
        await at_the_centre(1)
        await t.see("The stick's folder")
        await t.type(f"{stick}\n")
        await t.see("Visits put on the stick: 2")
        await at_the_centre(0)
        await t.see("Visits delivered: 2", "Nothing is waiting")
        await at_the_centre(2)
        await t.see("Originals pruned: 0")
        await more("erase")
        await t.see("Who has asked to be erased?")
        await t.type("wants\n")
        await t.see("go for good")
        await t.type("erase\n")
        await t.see("Erased.")
        await t.press("escape")
        await t.see("Waits for")
        assert "Wants Out" not in t.screen()

        await t.press("enter")
        await t.see("Erased Elsewhere", "RIGHT EYE")
        (meena := Visitor(centre, "meena")).get("/people?q=elsewhere")
        meena.post(
            "/people", action="erase", word="ERASE", patient=meena.find(r'patient" value="(\d+)')
        )
        t.app.courier.start(by_timer=False)
        await t.see("This person has been erased")
        for key in ("f4", "f7", "escape"):
            await t.press(key)
        await t.press("escape")
        await t.see("Nobody is waiting")

    work(desk.store.home, steps)
    assert centre.cases() == []
