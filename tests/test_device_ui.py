"""Health, backups, models and shutting down, by key presses."""

import re
from contextlib import closing

import pytest
from driver import work
from test_backup import KEY, spoil_a_table
from test_model_updates import KEY as PUBLISHER
from test_model_updates import make_update

from firmware_app.bench import console
from firmware_app.cameras import drives
from firmware_app.inference import installed
from firmware_app.records.store import DATABASE
from firmware_app.tui import backups, device
from firmware_app.upkeep import backup, updates


@pytest.fixture
def stick(tmp_path, monkeypatch):
    (stick := tmp_path / "stick").mkdir()
    for module in (drives, device, backups):
        monkeypatch.setattr(module, "drives", lambda: [stick])
    return stick


async def choose(t, option):
    await t.see(option)
    rows = t.app.screen.query_one("Rows")
    place = next(n for n, each in enumerate(rows.options) if option in str(each.prompt))
    await t.press(*["down"] * place, "enter")


async def on_this_device(t, option):
    await t.see("F3")
    await t.press("f3")
    await choose(t, option)


def test_looking_after_an_appliance(seen, home, stick, tmp_path, monkeypatch):
    seen()
    monkeypatch.setenv("EYECAMP_APPLIANCE", str(tmp_path))
    updates.trust(home, PUBLISHER)
    _, version = make_update(stick)
    make_update(tmp_path, 4)[0].rename(installed.waiting(home))

    async def steps(t):
        await t.see("passed their self-test")
        assert (tmp_path / "ready").exists()
        await on_this_device(t, "health")
        await t.see("Checked.", "gives its known answers", "WARNING backup Last: never. Put the")
        await t.press("escape")
        await on_this_device(t, "Back up")
        await t.see("Copy it onto paper")
        await t.type(re.search(r"(\w{4}-){7}\w{4}", t.screen())[0].lower() + "\n")
        await t.see("The stick's folder")
        await t.press("enter")
        await t.see("and read back. Visits: 1.")
        await on_this_device(t, "Update the models")
        await choose(t, "Install")
        await t.see(f"{version} passed")
        await on_this_device(t, "Update the models")
        await choose(t, "Go back")
        await t.see("in use again")
        await t.press("escape")
        await t.see("Shut the device down?")
        assert not (tmp_path / "power-off").exists()
        await t.press("enter")

    work(home, steps)
    assert (tmp_path / "power-off").exists()


@pytest.mark.parametrize("name", ["device.toml", "policy.toml", "models/installed.json"])
def test_damaged_settings_are_put_right_without_a_shell(name, home):
    (home / "models").mkdir(parents=True)
    (home / name).write_text("rot")

    async def steps(t):
        await t.see("SCREENING CANNOT START")
        await on_this_device(t, "Set damaged settings aside")
        await t.see(f"stand in for {name}", "Start a camp")

    work(home, steps)


def test_damage_that_shows_only_in_use_leads_to_the_rescue_screen(desk, home, monkeypatch):
    spoil_a_table(desk.store, "camp_log")
    monkeypatch.setattr(console, "_PATIENCE_S", 30)
    with closing(console.Console(home)) as ui:
        ui.type("", "SCREENING CANNOT START")
        ui.type("\x1bOR", "Restore a backup")
    assert not list(home.glob("damaged-*"))


@pytest.mark.parametrize("way", ["restore", "afresh"])
def test_a_damaged_store_is_put_right_without_a_shell(way, desk, seen, home, stick):
    seen()
    backup.use_key(home, KEY)
    backup.back_up(desk.store, stick)
    (home / DATABASE).write_bytes(b"not a database" * 99)

    async def steps(t):
        await t.see("SCREENING CANNOT START", "not a database")
        if way == "restore":
            await on_this_device(t, "Restore")
            await t.see("Recovery key")
            await t.type(f"\n{KEY}\n")
            await choose(t, "1 visits")
            await t.see("Restored 1 visits", "Resume this camp")
        else:
            await on_this_device(t, "start with an empty one")
            await t.see("Type EMPTY")
            await t.type("empty\n")
            await t.see("The store is now empty", "Start a camp")

    work(home, steps)
    assert (home / "damaged-1" / DATABASE).read_bytes().startswith(b"not a database")
