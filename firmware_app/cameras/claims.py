"""Read whose a photograph is from its name, its folders and its tags."""

import io
import re
import warnings
from pathlib import PurePosixPath

from PIL import ExifTags, Image

from firmware_app.domain.arrivals import Claim
from firmware_app.domain.findings import Eye
from firmware_app.photo import dicom
from firmware_app.photo.reader import FORMATS

_SIDE = re.compile(r"(?i)(?:^|(?<=[_\s-]))(od|os|oi|re|le|right|left|r|l)(?=\d?(?:$|[_\s.-]))")
_BEFORE_SIDE = re.compile(r"(?i)([_\s-]+(retina|fundus|eye))?[_\s-]*$")
_CAMERAS_OWN = re.compile(
    r"(?i)(im|img|image|dsc\w?|p|pic|pict|photo|exam|study|session)?[_-]?[\d_-]*(_?([rl]|o[ds]))?|"
    r"\d{3}\w{5}|[a-z]{2,4}\d{4}[a-z]{2}|[a-z]{4}\d{4}"
)
_CLINIC_SOFTWARE = re.compile(r"(?i)[_ -](retina|fundus)[_ -]|[_ -]O[DSI][_ -]\d{8}")
_NAMED_AS_ID = re.compile(r"(?i)\b(?:patient[ _]?id|patient|pid|mrn)\s*[:=]\s*([^\s;,]+)")
_COUNTER = re.compile(r"(.*?)(\d+)(\D*)")
_MOST_TEXT = 400


def claim_of(name: str, content: bytes, numbers_are_ids: bool) -> Claim:
    """With `numbers_are_ids`, someone has said that this camera's folders and names are typed."""
    path = PurePosixPath(name)
    stem, folders = path.stem, list(path.parent.parts)
    stated, side, comments = _tags(content)
    texts = [stem, *folders, *comments]
    pieces = [*texts, *(piece for text in texts for piece in re.split(r"[_\s;,]+", text))]
    sides = [found[1] for text in texts for found in _SIDE.finditer(text)]
    sure = [stated, *(found for text in comments for found in _NAMED_AS_ID.findall(text))]
    sure += [p for p in pieces if re.search(r"\d", p) and not _CAMERAS_OWN.fullmatch(p)]
    if marked := _SIDE.search(stem):  # software that knows the eye puts the patient first
        first = _BEFORE_SIDE.sub("", stem[: marked.start()])
        is_id = (
            numbers_are_ids or _CLINIC_SOFTWARE.search(stem) or not _CAMERAS_OWN.fullmatch(first)
        )
        (sure if is_id else pieces).append(first)
    if numbers_are_ids:
        sure += folders[-1:] or re.split(r"[_\s]", stem)[:1]
    eyes = {Eye.parse(text) for text in ([side] if side in ("R", "L") else sides)}
    return Claim(
        sure=tuple(dict.fromkeys(filter(None, sure))),
        possible=tuple(dict.fromkeys(p for p in pieces if p and p not in sure)),
        eye=eyes.pop() if len(eyes) == 1 else None,
    )


def _tags(content: bytes) -> tuple[str, str, list[str]]:
    """The patient ID and the side, where a format has tags for them, and any free text."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if dicom.is_dicom(content):
                return *dicom.tags(content), []
            image = Image.open(io.BytesIO(content), formats=FORMATS)
            exif = image.getexif()
            comment = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.UserComment, b"")
            comment = comment[8:] if isinstance(comment, bytes) else comment  # names its encoding
            values = (exif.get(ExifTags.Base.ImageDescription), comment, image.info.get("comment"))
    except Exception:  # a damaged file, which the analysis refuses in plain words
        return "", "", []
    texts = (v.decode(errors="replace") if isinstance(v, bytes) else str(v) for v in values if v)
    return "", "", [text.replace("\0", "").strip()[:_MOST_TEXT] for text in texts]


def follows(earlier: str, later: str) -> bool:
    """Whether a camera's counter went straight from one file to the other, in one folder."""
    first, second = (
        _COUNTER.fullmatch(str(PurePosixPath(name).with_suffix(""))) for name in (earlier, later)
    )
    if not (first and second):
        return False
    return (first[1], int(first[2]) + 1, first[3]) == (second[1], int(second[2]), second[3])
