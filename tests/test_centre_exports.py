"""Research folders, DICOM and FHIR, read by the tools that they are meant for."""

import csv
import json
import shutil
import subprocess
import sys

import pydicom
import pytest
from centre import Visitor, faulty_line
from conftest import eyecamp, json_lines, synced
from fhir.resources.R4B.bundle import Bundle

from firmware_app.domain.visit import Consent, EyeHistory, History
from models.data import Sets

NAME = "लक्ष्मी देवी सुब्रमण्यम वेंकटरामन =1^2\\3"


@pytest.fixture
def graded(enrolled, desk, seen):
    pressure = History(right=EyeHistory(pressure_mmhg=18))
    seen(NAME, born="1961-04-03", given_id="ID-7", consent=Consent(True, True), history=pressure)
    seen("No Research")
    synced(desk)
    gita = Visitor(enrolled, "gita")
    gita.grade("1", "0"), gita.grade()
    return enrolled


def test_the_research_folder_is_de_identified_and_evaluates(graded, tmp_path):
    done = graded.run("export", folder := tmp_path / "programme")
    assert "Photographs exported: 2. Cases left out without consent: 1." in done.stdout
    with (folder / "labels.csv").open() as table:
        assert {r["eye"]: r["dr_grade"] for r in csv.DictReader(table)} == {
            "right": "1",
            "left": "0",
        }
    split = (folder / "labels.csv").read_text().splitlines()[1].split(",")[1]
    everything = b"".join(path.read_bytes() for path in folder.rglob("*.*"))
    assert not any(text in everything for text in (b"ID-7", b"shot ", b"1961", b"Melur"))
    figures = json_lines(eyecamp("evaluate", folder / "labels.csv", "--json"))[0]["figures"]
    assert {f["name"]: f["value"] for f in figures}["Referable DR specificity"] == 1
    assert len(Sets(tmp_path).cases("programme", split)) == 2
    assert "there already" in graded.run("export", folder, status=1).stderr


def test_the_fhir_bundle_is_valid(graded, tmp_path):
    graded.run("export", tmp_path / "all.json", "--as", "fhir")
    entries = Bundle.model_validate_json((tmp_path / "all.json").read_text()).entry
    kinds = {entry.fullUrl: type(entry.resource).__name__ for entry in entries}
    reports = [entry.resource for entry in entries if kinds[entry.fullUrl] == "DiagnosticReport"]
    assert [(r.status, kinds[r.subject.reference]) for r in reports] == [("final", "Patient")] * 2
    assert {kinds[result.reference] for r in reports for result in r.result} == {"Observation"}
    graded.run("export", tmp_path / "none.json", "--as", "FHIR", "--since", "2099-01-01")
    assert not Bundle.model_validate_json((tmp_path / "none.json").read_text()).entry


@pytest.mark.skipif(not shutil.which("dciodvfy"), reason="needs dicom3tools")
def test_dicom_is_clean_under_dciodvfy(graded, tmp_path):
    graded.run("export", tmp_path / "dicom", "--as", "dicom")
    files = list((tmp_path / "dicom").iterdir())
    for file in files:
        said = subprocess.run(["dciodvfy", file], capture_output=True, text=True).stderr
        assert said.split() == ["OphthalmicPhotography8BitImage"], said
    assert sorted(pydicom.dcmread(file).ImageLaterality for file in files) == [*"LLRR"]
    for file, line in zip(files, json_lines(eyecamp("analyse", *files, "--json")), strict=True):
        assert line["eye"][0].upper() == pydicom.dcmread(file).ImageLaterality


@pytest.mark.skipif(not shutil.which("Orthanc"), reason="needs Orthanc with DICOMweb")
def test_a_real_orthanc_stores_each_photograph_once(graded, tmp_path):
    settings = {
        "DicomServerEnabled": False,
        "StorageDirectory": str(tmp_path / "pacs"),
        "Plugins": ["/usr/share/orthanc/plugins/libOrthancDicomWeb.so"],
        "DicomWeb": {"Enable": True},
    }
    (tmp_path / "orthanc.json").write_text(json.dumps(settings))
    # Orthanc listens on every interface, so it gets a network with loopback alone.
    script = """
        ip link set lo up; Orthanc orthanc.json 2>/dev/null & trap "kill -9 $!" EXIT
        curl -s --noproxy '*' --retry 6 --retry-connrefused 127.0.0.1:8042 >/dev/null
        for _ in 1 2; do "$0" -m central_grading pacs http://127.0.0.1:8042/dicom-web >&2; done
        curl -s --noproxy '*' 127.0.0.1:8042/statistics
    """
    command = ["unshare", "-rn", "bash", "-ec", script, sys.executable]
    done = subprocess.run(command, cwd=tmp_path, env=graded.env, capture_output=True, text=True)
    assert done.stderr.count("Photographs stored in the PACS: 4.") == 2, done.stderr
    held = json.loads(done.stdout)
    assert (held["CountInstances"], held["CountPatients"]) == (4, 2)


def test_a_page_that_says_ok_is_not_a_pacs(graded):
    with faulty_line(None, lambda _: (200, b"<html>OK</html>", {})) as url:
        assert "did not store" in graded.run("pacs", url, status=1).stderr
    assert "encrypted" in graded.run("pacs", "http://pacs.invalid", status=1).stderr
