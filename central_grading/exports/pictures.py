"""A case's photographs without tags or captions."""

from django.core.files.storage import default_storage

from central_grading.models import Case
from firmware_app.domain.dossier import Kind


def stored(case: Case, original: str, kind: Kind) -> bytes | None:
    file = case.device.files.filter(original=original, kind=kind.value, stored=True).first()
    if file is None or not default_storage.exists(file.name):
        return None
    with default_storage.open(file.name) as opened:
        return bytes(opened.read())


def clean_jpeg(case: Case, original: str) -> bytes | None:
    """From the original or, until that has come, the grading copy."""
    from firmware_app.reports.anonymous import anonymous_jpeg  # loads OpenCV

    content = stored(case, original, Kind.ORIGINAL)
    return anonymous_jpeg(content) if content else stored(case, original, Kind.COPY)
