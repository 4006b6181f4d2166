"""The centre's pages, as graders and managers use them."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from centre import PASSWORD, Visitor
from conftest import check_in, synced
from driver import work
from playwright.sync_api import expect, sync_playwright

from firmware_app.domain import wire
from firmware_app.domain.camp import FollowUp
from firmware_app.domain.decisions import Decision, Outcome, Reason
from firmware_app.domain.findings import Eye
from firmware_app.domain.verdicts import EyeGrade, Grades
from firmware_app.domain.visit import Consent, EyeHistory, History, NoPhotograph, Symptom
from firmware_app.screening import casework, registration, telling
from firmware_app.screening.closing import open_camp
from firmware_app.sync import packing
from firmware_app.sync.enrolment import enrolment_in
from firmware_app.sync.line import Line
from firmware_app.sync.unpacking import Tally, take
from firmware_app.tui import app

MARKUP = "<script>alert(1)</script> [bold]"


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, chromium_sandbox=os.geteuid() != 0
        )
        yield browser.new_page(viewport={"width": 1366, "height": 768})
        browser.close()


def sign_in(page, centre, name):
    page.goto(centre.url)
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Worklist")).to_be_visible()


def test_from_photograph_to_verdict_to_the_recall_list(enrolled, desk, seen, page, photograph):
    check_in(desk, "Sore Eye", history=History(symptoms=(Symptom.PAINFUL_RED_EYE,)))
    visit = seen(MARKUP, contact="9876501234")
    casework.attach(desk, visit, photograph(desk, "left"))
    synced(desk)
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda line: complaints.append(line.text))
    page.on("pageerror", complaints.append)
    sign_in(page, enrolled, "gita")
    page.get_by_role("button", name="Grade the next case").press("Enter")
    page.wait_for_url("**/grade")
    for hidden in ("9876501234", "alert", "routine", "overlay"):
        assert hidden not in page.content().lower()
    right, left = (page.locator(".eye img:visible").nth(number) for number in range(2))
    assert right.evaluate("image => image.naturalWidth") > 900
    before = right.bounding_box()
    assert before["x"] + before["width"] <= left.bounding_box()["x"]
    for key in ("+", "r"):
        page.keyboard.press(key)
    assert right.bounding_box()["width"] > 1.3 * before["width"]
    expect(right).to_have_css("filter", 'url("#red-free")')
    for key in ("3", "m", "ArrowRight", "0", "Enter"):
        page.keyboard.press(key)
    assert page.url.endswith("/grade")  # the left eye's second photograph shows first
    page.keyboard.press("Enter")
    expect(page.get_by_text("The recall has started already")).to_be_visible()
    expect(page.get_by_alt_text("The device's overlay")).to_have_count(3)
    page.get_by_role("button", name="Sign out").click()
    sign_in(page, enrolled, "meena")
    page.get_by_role("link", name="Referrals").click()
    expect(page.get_by_role("row").nth(1)).to_contain_text(f"RECALL urgent {MARKUP}")
    assert complaints == []
    assert all(url.startswith(enrolled.url) for url in requests)

    async def at_the_camp(technician):
        await technician.start()
        await technician.watch(desk.store.home.parent / "camera")
        await technician.see("People to RECALL after grading: 1")
        await technician.press("f5")
        await technician.see("Follow-up")
        rows = [line for line in technician.screen().split("\n") if "2027-03-25 URGENT" in line]
        assert [text in rows[0] for text in ("<script>", "9876501234", "RECALL")] == [True] * 3
        await technician.press("enter")
        await technician.see("right eye: graded: severe diabetic retinopathy. Retina clinic")
        await technician.type("w\n\n")
        await technician.see("will go")

    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(1) as own_loop:
        patch.setattr(app, "SYNC_CHECK_S", 0.5)
        (desk.store.home / "sync.json").unlink()
        own_loop.submit(work, desk.store.home, at_the_camp).result()
    synced(desk)
    page.reload()
    expect(page.get_by_text("RECALL", exact=True)).to_have_count(0)
    expect(page.get_by_role("row").filter(has_text="9876501234")).to_contain_text("contacted")


def test_nothing_is_reachable_without_the_right_to_it(enrolled, desk, seen):
    seen()
    synced(desk)
    gita, hari, meena, nobody = (Visitor(enrolled, n) for n in ("gita", "hari", "meena", None))
    case = gita.take()
    copy = gita.find(r'src="(/cases/[^"]+)"')[0]
    overlay, original = (copy.replace("/copy/", f"/{kind}/") for kind in ("overlay", "original"))
    pages = ["/referrals", "/people", "/rosters", "/dashboard", "/audit"]
    for path in ("/", copy, overlay, f"/cases/{case}", *pages):
        nobody.get(path)
        assert nobody.path.startswith("/sign-in")

    def statuses(visitor, *paths):
        return [visitor.get(path) and visitor.status for path in paths]

    assert statuses(gita, copy, overlay, original, f"/cases/{case}") == [200, 403, 404, 403]
    assert statuses(hari, copy, *pages) == [403] * 6
    assert statuses(meena, overlay, *pages) == [403] + [200] * 5
    gita.grade()
    assert statuses(gita, overlay, f"/cases/{case}") == [200, 200]
    trail = meena.get(f"/audit?q={case[:8]}")
    assert all(done in trail for done in ("viewed the photographs", "graded: routine", "overlay"))
    enrolled.run("remove-user", "gita")
    gita.get(overlay)
    assert gita.path.startswith("/sign-in")


def test_guessing_a_password_is_throttled(centre):
    for _ in range(5):
        Visitor(centre, "gita", "a wrong guess")
    assert Visitor(centre, "gita").status == 429
    assert "too short" in centre.run("add-user", "gita", input="abc\n", status=1).stderr
    centre.run("add-user", "gita", input="a whole new phrase\n")
    assert Visitor(centre, "gita", "a whole new phrase").path == "/"


def test_a_case_has_one_grader_and_a_disagreement_a_second(enrolled, desk, seen):
    visit = seen()
    synced(desk)
    graders = [Visitor(enrolled, name) for name in ("gita", "hari", "meena")]
    with ThreadPoolExecutor(3) as pool:
        taken = list(pool.map(Visitor.take, graders))
    (slow,) = (grader for grader, case in zip(graders, taken, strict=True) if case)
    first, second = (grader for grader in graders if grader is not slow)
    enrolled.rows("UPDATE @case SET held_until = '2001-01-01', due_at = '2001-01-01'")
    assert "<mark>overdue" in first.get("/")
    first.grade("2")
    assert "was not saved" in slow.commit()
    assert first.take() is None
    assert not synced(desk).tally.counts["Verdicts"]
    second.grade("1", right_glaucoma="on")
    assert synced(desk).tally.counts["People to recall"] == 1
    assert str(desk.store.mail.verdict(visit).grades) == "REFER; right eye: suspected glaucoma"
    next_year = open_camp(desk.store, "Melur", "Anita", date(2028, 3, 25))
    patient = desk.whose(desk.store.visits.get(visit))
    form = registration.registration_of(next_year, patient, None)
    again = desk.store.visits.get(registration.check_in(next_year, form, patient.id))
    assert (again.reasons[0].code, again.reasons[0].clinic) == ("open_referral", "Glaucoma clinic")


def test_a_changed_photograph_reopens_the_case(enrolled, desk, seen, photograph):
    visit = seen()
    synced(desk)
    (gita := Visitor(enrolled, "gita")).take()
    casework.attach(desk, visit, photograph(desk, "left"))
    synced(desk)
    assert "was not saved" in gita.commit()
    gita.grade()
    casework.withdraw(desk, visit, desk.store.visits.photographs(visit)[-1], "another's")
    synced(desk)
    assert enrolled.cases()[0]["state"] == "grading"


def test_a_roster_takes_open_referrals_to_another_device(enrolled, desk, other_desk, seen):
    visit, closed = seen("Lakshmi", given_id="7"), seen("Cured", given_id="8")
    erased = seen("Wants Out", given_id="9")
    check_in(other_desk, "A Stranger", given_id="7")
    synced(desk)
    gita, meena = Visitor(enrolled, "gita"), Visitor(enrolled, "meena")
    gita.grade("3"), gita.grade("3")
    case = next(case["case"] for case in enrolled.cases() if case["visit"] == closed)
    meena.post("/referrals", case=case, outcome="treated")
    assert "roster: 3" in meena.post("/rosters", village="melur", device=2)
    assert synced(other_desk).tally.counts["People from rosters"] == 3
    synced(desk)
    assert desk.store.visits.followed_up(closed) is FollowUp.TREATED

    def returning(name):
        (known,) = other_desk.store.people.search(name, other_desk.camp)
        form = registration.registration_of(other_desk, known, None)
        record = other_desk.store.visits.get(registration.check_in(other_desk, form, known.id))
        return known.given_id, record.decision.value, record.visit

    *lakshmi, second_visit = returning("Lakshmi")
    assert (lakshmi, returning("Cured")[:2]) == ([None, "urgent"], ("8", "retake"))
    desk.store.erase(desk.store.visits.get(erased).patient_id, "Anita")
    synced(desk), synced(other_desk)
    assert other_desk.store.people.search("Wants", other_desk.camp) == []
    people = {case["visit"]: case["person"] for case in enrolled.cases()}
    assert people[visit] == people[second_visit]
    assert len(set(people.values())) == 3


def test_a_manager_links_and_erases_across_devices(enrolled, desk, other_desk, seen):
    seen("Lakshmi"), seen("Laxmi", other_desk)
    synced(desk), synced(other_desk)
    (meena := Visitor(enrolled, "meena")).get("/people?q=LA")
    both = meena.find(r'name="patient" value="(\d+)"')
    assert "linked to the row above" in meena.post("/people?q=laxmi", action="link", patient=both)
    assert "type ERASE" in meena.post("/people", action="erase", patient=both[0])
    meena.post("/people", action="erase", patient=both[0], word="erase")
    assert enrolled.cases() == []
    for each in (desk, other_desk):
        assert synced(each).waiting == 0
        assert list(each.store.visits.all()) == []


def at_both_ends(centre, desk, visit):
    """Whether each end recalls them, and the centre's follow-up."""
    synced(desk)
    ((recall, noted),) = centre.rows(
        f"SELECT recall, follow_up FROM @case WHERE visit = '{visit.replace('-', '')}'"
    )
    return desk.store.mail.is_to_recall(visit), bool(recall), noted


def test_only_a_note_made_after_the_verdict_came_ends_a_recall(enrolled, desk, seen, tmp_path):
    visit = seen(history=History(right=EyeHistory(pressure_mmhg=24)))
    synced(desk)
    telling.follow_up(desk, visit, FollowUp.ATTENDED, "")
    Visitor(enrolled, "gita").grade("4")
    taken = Line(enrolment_in(desk.store.home)).ask(packing.post(desk.store), wire.Reply)
    take(desk.store, taken, Tally())  # as from a stick: the verdict is read before the note goes
    assert at_both_ends(enrolled, desk, visit) == (True, True, "")
    telling.follow_up(desk, visit, FollowUp.TREATED, "")
    Visitor(enrolled, "hari").grade("4")
    assert at_both_ends(enrolled, desk, visit) == (False, False, "treated")


def test_a_device_does_not_recall_someone_whom_the_centre_has_seen_to(enrolled, desk, seen):
    visit = seen()
    synced(desk)
    Visitor(enrolled, "gita").grade("4")
    (meena := Visitor(enrolled, "meena")).post(
        "/referrals", case=enrolled.cases()[0]["case"], outcome="treated"
    )
    meena.grade("4")
    assert at_both_ends(enrolled, desk, visit) == (False, False, "treated")


def test_a_correction_can_start_a_recall_or_void_a_verdict(enrolled, desk, seen):
    visit = seen(history=History(symptoms=(Symptom.PAINFUL_RED_EYE,)))
    synced(desk)
    Visitor(enrolled, "gita").grade(urgent="on")
    assert at_both_ends(enrolled, desk, visit) == (False, False, "")
    casework.redecide(desk, visit, History())
    assert at_both_ends(enrolled, desk, visit) == (True, True, "")
    assert enrolled.rows("SELECT state, priority FROM @case") == [("arbitration", 0)]
    for shot in desk.store.visits.photographs(visit):
        casework.withdraw(desk, visit, shot, "another person's")
    assert at_both_ends(enrolled, desk, visit) == (False, False, "")
    assert "void" in str(desk.store.mail.verdict(visit).grades)


@pytest.mark.parametrize(
    ("left", "verdict"),
    [
        ("lost", "REFER; left eye: ungradable"),
        ("not photographed", "REFER; left eye: ungradable"),
        ("absent", "ROUTINE"),
    ],
)
def test_a_grader_cannot_clear_an_eye_unseen(enrolled, desk, photograph, left, verdict):
    casework.attach(desk, visit := check_in(desk), photograph(desk, "right"))
    if left == "lost":
        casework.attach(desk, visit, shot := photograph(desk, "left"))
        desk.store.originals.remove(shot.sha256)
    elif left == "absent":
        casework.excuse(desk, visit, Eye.LEFT, NoPhotograph.ABSENT)
    synced(desk)
    for name in ("gita", "hari")[: 1 + (left == "lost")]:
        Visitor(enrolled, name).grade("0", "0")
    synced(desk)
    assert str(desk.store.mail.verdict(visit).grades) == verdict


def test_a_case_that_a_grader_has_seen_is_never_sampled_away(enrolled, desk, photograph):
    enrolled.kill()
    enrolled.env["EYECAMP_CENTRAL_SAMPLE_PERCENT"] = "0"
    casework.attach(desk, visit := check_in(desk), photograph(desk, "right"))
    enrolled.start()
    synced(desk)
    Visitor(enrolled, "gita").grade("2")
    enrolled.rows("UPDATE @case SET new_camera = 0")
    casework.attach(desk, visit, photograph(desk, "left"))
    synced(desk)
    assert [(c["decision"], c["state"]) for c in enrolled.cases()] == [("routine", "grading")]


def test_rosters_are_recalled_with_consent_and_with_erasure(enrolled, desk, other_desk, seen):
    withdraws, erased = seen("Withdraws"), seen("Erased")
    synced(desk)
    (meena := Visitor(enrolled, "meena")).post("/rosters", village="melur", device=2)
    synced(other_desk)
    (known,) = other_desk.store.people.search("Erased", other_desk.camp)
    form = registration.registration_of(other_desk, known, None)
    registration.check_in(other_desk, form, known.id)
    with desk.store.transaction():
        desk.store.visits.change_consent(withdraws, Consent(False))
    desk.store.erase(desk.store.visits.get(erased).patient_id, "Anita")
    synced(desk), synced(other_desk)
    assert other_desk.store.people.search("Withdraws", other_desk.camp) == []
    assert other_desk.store.mail.elsewhere(known.id) == []
    assert meena.get("/people").count("asked another device for erasure") == 1


@pytest.mark.parametrize(
    ("grade", "code", "outcome", "worse"),
    [
        (EyeGrade(1), "nothing_seen", "routine", False),
        (EyeGrade(2), "nothing_seen", "routine", True),
        (EyeGrade(None), "nothing_seen", "routine", True),
        (EyeGrade(0, None), "ungradable", "refer", False),
        (EyeGrade(2), "maculopathy", "refer", False),
        (EyeGrade(2), "ungradable", "refer", True),
        (EyeGrade(3), "moderate_dr", "refer", True),
        (EyeGrade(0, True), "severe_dr", "urgent", True),
        (EyeGrade(0), "severe_dr", "urgent", False),
    ],
)
def test_which_verdicts_are_worse_than_the_slip(grade, code, outcome, worse):
    slip = Decision(Outcome(outcome), (Reason(code, Outcome(outcome), ""),))
    assert Grades(grade, None).is_worse_than(slip) is worse
