"""The card keeps what it is given, quickly enough, and encrypted."""

import os
import random
from datetime import date

from firmware_app.bench.simulated_visits import add_visit
from firmware_app.bench.timing import cost_of
from firmware_app.domain.recovery_key import RecoveryKey
from firmware_app.records.store import open_store
from firmware_app.screening import sensors
from firmware_app.screening.closing import open_camp
from firmware_app.upkeep.backup import back_up, use_key
from firmware_app.upkeep.restore import restore


def test_a_visit_survives_backup_and_restore(home):
    (stick := home / "stick").mkdir()
    use_key(home / "old", key := RecoveryKey.new())
    with open_store(home / "old") as store:
        add_visit(open_camp(store, "Melur", "Anita", date(2027, 3, 25)), random.Random(0), b"jpeg")
        back_up(store, stick)
        restore(home / "new", stick, key)
        with open_store(home / "new") as restored:
            assert list(restored.visits.all()) == list(store.visits.all()) != []


def test_the_card_stores_a_photograph_in_a_second_and_reads_it_back(home):
    with open_store(home) as store:
        assert cost_of(lambda: store.originals.keep(os.urandom(4 * 10**6)), 50).wall_ms < 1000
        for name in store.originals.names():
            with store.originals.path(name).open("rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            assert store.originals.intact(name)


def test_the_card_is_encrypted_and_has_room_for_a_day(home):
    assert sensors.is_encrypted(home)
    assert not sensors.swaps_to_disk()
    assert sensors.free_gb(home) > 5
