"""Perimetry by hand, and companion results on a visit: typed in the UI, stored and synced."""

from datetime import timedelta
from itertools import product

import numpy as np
import pytest
from centre import Visitor
from conftest import TODAY, eyecamp, json_lines, pdf_text, saved, simulated_scan, synced
from driver import work
from hypothesis import given
from hypothesis import strategies as st

from firmware_app.companions import perimetry
from firmware_app.companions.perimetry import Field, fit_reference, judge, read_grid, tcv
from firmware_app.domain.camp import Language
from firmware_app.domain.companions import Companion, Method
from firmware_app.domain.decisions import Outcome
from firmware_app.domain.errors import InputError
from firmware_app.domain.visit import EyeHistory, History
from firmware_app.referral.decide import decide_visit
from firmware_app.referral.policy import load_policy
from firmware_app.screening import casework, companions, telling
from firmware_app.screening.own_policy import change_policy

AXIS = range(-21, 22, 6)
HEALTHY = [Field(n % 2 * 2 - 1, 5 + n // 2 % 2 * 2, n // 4 % 2 * 2) for n in range(24)]


def grid_file(tmp_path, upper=20):
    rows = [f"{x},{y},{upper if y > 0 else 30}" for x, y in product(AXIS, AXIS)]
    (tmp_path / "grid.csv").write_text("\n".join(["x,y,threshold", *rows]))
    return tmp_path / "grid.csv"


def test_tcv_by_hand_from_a_list_and_from_a_chart(tmp_path):
    worked = 100 * 5 * (16 / 15) ** 0.5 / 25
    assert tcv(read_grid(grid_file(tmp_path))) == pytest.approx(worked)
    chart = [f"{y};" + ";".join(["<0" if y > 0 else "30,0"] * len(AXIS)) for y in AXIS]
    (tmp_path / "chart.csv").write_text(
        "\n".join(["OD 24-2", ";" + ";".join(map(str, AXIS)), *chart])
    )
    assert tcv(read_grid(tmp_path / "chart.csv")) == pytest.approx(5 * worked)
    points = set(map(tuple, perimetry.POINTS))
    assert points == {(-x, y) for x, y in points} == {(x, -y) for x, y in points}
    assert min(np.hypot(abs(x) - 15, y + 1.5) for x, y in points) > 6
    with pytest.raises(InputError, match="no threshold within"):
        tcv(np.array([[1, 1, 30]]))
    with pytest.raises(InputError, match="not deviations"):
        read_grid(grid_file(tmp_path, upper=-12))


def test_the_sum_aligns_the_signs():
    reference, unit = fit_reference(HEALTHY), (24 / 23) ** 0.5
    worse = judge(Field(2, 7, -2), reference, None)
    assert (worse.values["sum"], worse.suggests) == (round((2 + 1 + 3) / unit, 2), Outcome.REFER)
    assert worse.values["limit"] == round(1.645 * 3**0.5, 2)
    assert judge(Field(2, 7, 4), reference, None).suggests is None
    assert judge(Field(2, 7), reference, None).values["sum"] == round(3 / unit, 2)
    with pytest.raises(InputError, match="needs 20"):
        fit_reference(HEALTHY[:19])


def test_a_field_refers_only_once_the_programme_has_switched_it_on(tmp_path, desk, seen):
    visit = seen(given_id="7")
    rows = [f"{-f.mean_defect},{f.tcv},{f.hb_index}" for f in HEALTHY]
    (table := tmp_path / "healthy.csv").write_text("\n".join(["MD,TCV,Hb index", *rows]))
    assert "could be either" in eyecamp("perimetry", "fit", table, status=1).stderr
    table.write_text(table.read_text().replace("MD", "Mean deviation (dB)"))
    score = ("perimetry", "score", grid_file(tmp_path), "--mean-deviation", -8, "--visit", "7")
    assert "stays ROUTINE" in eyecamp(*score, "--eye", "left").stderr
    telling.hand_over(desk, telling.slip_for(desk.store, visit, Language.ENGLISH), printed=True)
    eyecamp("perimetry", "fit", table, "--activate")
    done = eyecamp(*score, "--eye", "left", "--json")
    assert json_lines(done)[0]["values"]["mean_defect"] == 8
    assert "is now REFER. Tell them again" in done.stderr
    assert desk.store.visits.has_void_slip(visit)
    eyecamp("report", "7", tmp_path / "slip.pdf")
    assert "Glaucoma clinic" in pdf_text((tmp_path / "slip.pdf").read_bytes())


RESULTS = st.builds(
    Companion,
    st.sampled_from(Method),
    st.none(),
    st.just("a result"),
    st.sampled_from([None, Outcome.REFER, Outcome.URGENT]),
)


@given(st.lists(RESULTS, max_size=3), st.sampled_from([None, 25, 35]))
def test_a_companion_never_takes_a_reason_away(results, pressure):
    eye, policy = EyeHistory(pressure_mmhg=pressure), load_policy()
    before = decide_visit({}, History(eye), None, policy)
    after = decide_visit({}, History(eye, companions=tuple(results)), None, policy)
    assert set(before.reasons) <= set(after.reasons)


def test_a_later_policy_cancels_nothing_when_a_result_is_added(desk, seen):
    visit = seen(history=History(EyeHistory(pressure_mmhg=23)))
    change_policy(desk.store.home, {"thresholds": {"pressure_mmhg": 25}})
    fine = Companion(Method.OCT, None, "fine")
    assert "stays REFER" in companions.record(desk.store, desk.store.visits.get(visit), fine, TODAY)


def test_a_late_result_keeps_its_referral_and_gets_a_fresh_deadline(desk, seen):
    visit, store = seen(), desk.store
    late = Companion(Method.DIAGNOSIS, None, "a vein occlusion", Outcome.REFER)
    companions.record(store, store.visits.get(visit), late, TODAY + timedelta(100))
    change_policy(store.home, {"companions": {"diagnosis": False}})
    casework.redecide(desk, visit)
    assert [(r.code, r.within_days) for r in store.visits.get(visit).reasons] == [
        ("companion", 190)
    ]


def test_in_the_ui_and_on_to_the_centre(enrolled, desk, seen, tmp_path):
    visit = seen()
    (scan := tmp_path / "scan.png").write_bytes(saved(255 * simulated_scan(0)[0]))

    async def steps(technician):
        async def choose(test):
            await technician.press("f9", "end", "up", "enter")
            await technician.see("Other tests", "OCT B-scan")
            await technician.press(*["down"] * test, "enter")

        await technician.start()
        await technician.watch(tmp_path / "camera")
        await technician.see("Lakshmi")
        await technician.press("enter")
        await technician.see("RIGHT EYE")
        await choose(0)
        await technician.see("Mark only what you looked for")
        await technician.type("r" + "\n" * 12 + "p")
        await technician.press("f10")
        await technician.see("CRAO, from cherry red spot: present")
        await technician.press("enter")
        await technician.see("The decision is now URGENT", "Eye emergency service, today")
        await choose(1)
        (tears := tmp_path / "tears.csv").write_text("patient,LTF\n1000T,2")
        await technician.type(f"{tears}\n")
        await technician.see("No tear model is active")
        await choose(2)
        await technician.type(f"l\n{scan}\n6\n4\n")
        await technician.see("Do the lines follow the layers?")
        await technician.press("escape")
        await technician.see("OCT, left eye: retina")
        await technician.press("enter")
        await technician.see("Stored")
        await choose(3)
        await technician.type(f"l\n{grid_file(tmp_path)}\n-3,5\nh\n")
        await technician.see("mean defect 3.5 dB, TCV 20.7%")
        await technician.press("enter")
        await technician.see("Stored")

    work(desk.store.home, steps)
    synced(desk)
    assert len(desk.store.visits.history(visit).companions) == 3
    page = Visitor(enrolled, "gita").grade()
    assert all(text in page for text in ("central retinal artery", "OCT, left eye", "TCV 20.7%"))
