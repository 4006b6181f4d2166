"""`eyecamp evaluate`: its figures and its report."""

import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import pytest
from conftest import eyecamp, json_lines, trial

from firmware_app.evaluation.figures import figures
from firmware_app.referral.policy import load_policy

SCRIPT = "<script>document.title='run'</script>"


@pytest.fixture(scope="module")
def labels(eyes, tmp_path_factory):
    """The healthy sample twice, once labelled as diseased, and two empty files."""
    folder = tmp_path_factory.mktemp("set")
    shutil.copy(eyes[1], folder / "<b>&.jpg")
    for name in "ab":
        (folder / f"{name}.jpg").touch()
    rows = f"{eyes[0]},0,Aurora\na.jpg,0,aurora\n<b>&.jpg,3,{SCRIPT}\nb.jpg,3,{SCRIPT}\n"
    (folder / "labels.csv").write_text(f"file,dr_grade,camera\n{rows}")
    return folder / "labels.csv"


@pytest.fixture(scope="module")
def evaluated(labels):
    (summary,) = json_lines(eyecamp("evaluate", labels, "--json", "--report", f"{labels}.html"))
    return {figure["name"]: figure for figure in summary["figures"]}, Path(summary["report"])


def test_an_ungradable_counts_as_a_referral(evaluated):
    found, _ = evaluated
    assert found["Referable DR specificity"]["count"] == "1 of 2, 1 ungradable"
    assert found["Referable DR sensitivity"]["count"] == "1 of 2, 1 ungradable"
    assert found["Referable DR AUC"]["count"] == "2 of 4 photographs, 1 positive"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.text = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text.append(data.strip())


def test_the_report_is_whole_private_and_keeps_text_as_text(evaluated):
    _, report = evaluated
    page = Page(report.read_text())
    assert {"script", "link", "b"}.isdisjoint(page.tags)
    assert page.tags.count("svg") == 6  # three charts each for referable and severe DR
    assert [address[:23] for address in page.addresses] == ["data:image/jpeg;base64,"] * 2
    assert {f"{SCRIPT} (2)", "Aurora (2)", "Worst misses"} <= set(page.text)
    assert any(text.startswith("<b>&.jpg: score") for text in page.text)
    assert not report.stat().st_mode & 0o077


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_a_browser_shows_the_report(evaluated, tmp_path):
    options = "--headless --no-sandbox --disable-gpu --disable-background-networking --no-first-run"
    command = ["chromium", *options.split(), f"--user-data-dir={tmp_path}", "--dump-dom"]
    shown = subprocess.run([*command, evaluated[1].as_uri()], capture_output=True, text=True).stdout
    assert re.findall("<title>(.*)</title>", shown) == ["eyecamp evaluation: labels.csv"]
    assert shown.count("<polyline") == 6


def test_reports_stay_in_the_home_and_replace_nothing(eyes, tmp_path, home):
    table = tmp_path / "labels.csv"
    table.write_text(f"file,eye,grader\n{eyes[0]},right,AK\n")
    for _ in range(2):
        assert "Columns not used: grader" in eyecamp("evaluate", table).stderr
    assert sorted(path.name for path in (home / "reports").iterdir()) == [
        "evaluation-1.html",
        "evaluation-2.html",
    ]
    assert ".html" in eyecamp("evaluate", table, "--report", table, status=1).stderr


def test_a_wrong_folder_is_an_error(tmp_path):
    (tmp_path / "labels.csv").write_text("file,eye\na.jpg,left\n")
    assert "--photos" in eyecamp("evaluate", tmp_path / "labels.csv", status=1).stderr


def values(trials):
    return {figure.name: figure.value for figure in figures(trials, load_policy())}


def test_people_are_counted_over_both_eyes():
    def person(name, labels, **right):
        return [trial(name, "right", labels, **right), trial(name, "left", {"normal": 1})]

    found = values(
        person("a", {"normal": 1})
        + person("b", {"normal": 1})
        + person("c", {"normal": 1}, glaucoma=0.99)
        + person("d", {"normal": 1}, gradable=False)
        + person("e", {"dr_grade": 2}, dr=0.99)
        + person("f", {"glaucoma": 1})
        + person("g", {"other_finding": 1}, other=0.99)
        + [trial("one eye only", "left", {"normal": 1})]
    )
    assert found["Healthy people sent home"] == 0.5
    assert found["People with glaucoma sent home"] == 1
    assert found["Other findings sent to the retina clinic"] == 1
    assert found["Referrals per 100 people"] == pytest.approx(5 + 2 + 90 / 4)
    assert found["Referrals or retakes per 100 people"] == pytest.approx(5 + 2 + 90 / 2)


def test_retakes_pair_one_eye_of_one_person():
    scores = {("a", "left"): 0.01, ("a", "right"): 0.99, ("b", "left"): 0.02}
    found = values([trial(*eye, {}, glaucoma=score) for eye, score in [*scores.items()] * 2])
    assert (found["Retake ICC, glaucoma score"], found["Retake kappa, decision"]) == (1, 1)
