"""Label tables as people save them."""

from datetime import date

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware_app import sheets
from firmware_app.domain.errors import InputError
from firmware_app.evaluation.labels import read_labels
from firmware_app.evaluation.locate import located
from firmware_app.sheets import read_table

CLEAN = """file,split,patient,eye,glaucoma,vcdr
photos/a.jpg,test,007,right,1,0.75
b.jpg,val,8,left,0,
"""


def cases(tmp_path, text, split=None):
    (tmp_path / "labels.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_labels(tmp_path / "labels.csv", split).cases


def test_a_clean_table(tmp_path):
    (case,) = cases(tmp_path, CLEAN, "Test")
    assert (case.photo, case.patient, case.eye) == (tmp_path / "photos/a.jpg", "007", "right")
    assert case.values == {"glaucoma": 1, "vcdr": 0.75}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace("0.75", "0,75"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "Camp at Melur, June\n\n" + CLEAN.replace("\n", "\n,,,,,\n\n"),
        CLEAN.replace("file,split", "File,SPLIT").replace("test", "Test").replace("right", "OD"),
        CLEAN.replace(",1,", ",Yes,").replace(",0,", ",0.0,N/A").replace("s/a", "s\\a"),
        CLEAN.replace("0.75", "75%"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        ("Cl\u00ednica San Jos\u00e9\n" + CLEAN).encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        "sep=;\nPhotograph\n" + CLEAN.replace(",", ";"),
        CLEAN + CLEAN,
        "Image name,Split,Patient ID,Side,Glaucoma (Y/N),CDR" + CLEAN[CLEAN.index("\n") :],
        CLEAN.replace("test", "test.").replace("val", "\uff56al").replace("0.75", "\uff10.75"),
    ],
)
def test_as_people_save_it(text, tmp_path):
    assert cases(tmp_path, text) == cases(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "'file' column"),
        (CLEAN.replace(",1,", ",maybe,"), "line 2: 'glaucoma' is 'maybe'"),
        (CLEAN.replace("0.75", "0,75"), "line 2: the row has more cells"),
        (CLEAN.replace("left", "both"), "line 3: 'both' is not an eye"),
        (CLEAN.replace("vcdr", "Glaucoma"), "two columns"),
        ("file;disc_x\na.jpg;1,204", "thousands"),
        (bytes(range(256)) * 9, "not text"),
        (CLEAN + "b.jpg,val,8,left,1,", "line 4: b.jpg has other labels on line 3"),
        ("Photo,Image,eye\na,b,left", "two columns mean 'file': 'Photo' and 'Image'"),
        ("file,grade\na.jpg,5", "'dr_grade' is '5'"),
        ("file,grade\na.jpg,-1", "'dr_grade' is '-1'"),
        ("file,grade\na.jpg,NPDR", "'dr_grade' is 'NPDR'"),
        ("file,grade\na.jpg,3 moderate", "'dr_grade' is '3 moderate'"),
        ("file,grade\na.jpg,1-2", "'dr_grade' is '1-2'"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(text, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        cases(tmp_path, text)


@pytest.mark.parametrize(
    ("cell", "values"),
    [
        ("No DR", {"dr_grade": 0}),
        ("Mild NPDR", {"dr_grade": 1}),
        ("moderate non-proliferative diabetic retinopathy", {"dr_grade": 2}),
        ("3 - Severe", {"dr_grade": 3}),
        ("Grade 4", {"dr_grade": 4}),
        ("PDR", {"dr_grade": 4}),
        ("Ungradable", {"gradable": 0}),
    ],
)
def test_grades_in_words(cell, values, tmp_path):
    assert cases(tmp_path, f"file,Retinopathy grade\na.jpg,{cell}")[0].values == values


def test_one_row_a_person(tmp_path):
    wide = "MRN,Right photo,Left photo,DR grade (OD),DR grade (OS)\n7,a.jpg,b.jpg,2,0\n8,,c.jpg,,4"
    long = "patient,file,eye,dr_grade\n7,a.jpg,R,2\n7,b.jpg,L,0\n8,c.jpg,L,4"
    assert cases(tmp_path, wide) == cases(tmp_path, long)
    assert len({case.patient for case in cases(tmp_path, wide.replace("MRN", "Row"))}) == 2


def workbook(tmp_path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "labels.xlsx")
    return tmp_path / "labels.xlsx"


def test_a_workbook(tmp_path):
    rows = [
        [None, "Melur", date(2026, 6, 1)],
        [],
        [None, "File", "Split", "Patient", "Eye", "Glaucoma", "vCDR", "Seen on"],
        [None, "photos/a.jpg", "test", "007", "OD", True, 0.75, date(2026, 6, 1)],
        [None, "b.jpg", "val", 8, "OS", 0],
    ]
    labels = read_labels(workbook(tmp_path, Notes=[["Graded twice"]], Data=rows))
    assert (labels.cases, labels.unused_columns) == (cases(tmp_path, CLEAN), ["Seen on"])
    with pytest.raises(InputError, match="each of June, July"):
        read_labels(workbook(tmp_path, June=rows, July=rows))
    (tmp_path / "labels.xlsx").write_text(CLEAN)
    with pytest.raises(InputError, match="damaged"):
        read_labels(tmp_path / "labels.xlsx")


def test_too_many_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets.cells, "MAX_ROWS", 1)
    with pytest.raises(InputError, match="over 1 rows"):
        cases(tmp_path, CLEAN)


def test_photographs_named_loosely(tmp_path):
    for name in ("june/IM1.JPG", "july/IM1.JPG", "july/2.5.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()

    def found(*names):
        text = "file,eye\n" + "".join(f"{name},left\n" for name in names)
        return [
            str(c.photo.relative_to(tmp_path)) for c in located(cases(tmp_path, text), tmp_path)
        ]

    assert found("June/im1", "C:\\camp\\july\\im1.jpg", "2.5") == [
        "june/IM1.JPG",
        "july/IM1.JPG",
        "july/2.5.png",
    ]
    for names, cause in (
        (["im1"], "could be"),
        (["may/IM1.JPG"], "missing"),
        (["2.5", "2.5.png"], "twice"),
    ):
        with pytest.raises(InputError, match=cause):
            found(*names)


@pytest.mark.parametrize(
    ("keywords", "normal", "other"),
    [
        ("Branch retinal vein occlusion", 0, True),
        ("diabetic maculopathy", 0, None),
        ("drusen", 0, None),
        ("normal fundus", 1, False),
    ],
)
def test_other_findings_from_keywords(keywords, normal, other, tmp_path):
    assert cases(tmp_path, f"file,keywords,normal\na,{keywords},{normal}")[0].other_finding is other


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@given(st.text(st.characters(categories=["Lo", "Ll", "So"]), min_size=1, max_size=6))
def test_text_in_any_script_is_read_as_it_was_saved(tmp_path_factory, encoding, name):
    path = tmp_path_factory.mktemp("table") / "t.csv"
    path.write_text(f"file,patient\na.jpg,{name}\nb.jpg,疆壕扒从疆\n", encoding=encoding)
    table = read_table(path, lambda cells: cells == ["file", "patient"])
    assert [cells[1] for _, cells in table.rows] == [name, "疆壕扒从疆"]
