"""Visits for a hospital's own systems: DICOM files, STOW-RS and FHIR."""

import json
import secrets
import ssl
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

import urllib3
from django.db.models import QuerySet

from central_grading.exports.pictures import clean_jpeg
from central_grading.models import Case
from firmware_app.domain.addresses import checked_url
from firmware_app.domain.errors import InputError
from firmware_app.reports import fhir
from firmware_app.reports.ophthalmic_dicom import as_file, ophthalmic_photograph

_FAILED_SOPS, _STORED_SOPS = "00081198", "00081199"


def _objects(cases: QuerySet[Case]) -> Iterator[tuple[str, bytes]]:
    """A doubtful photograph may be another person's, and stays out of their hospital record."""
    for case in cases.select_related("device").order_by("day").iterator():
        for number, picture in enumerate(case.dossier.pictures):
            if not picture.doubt and (jpeg := clean_jpeg(case, picture.original)):
                visit, issuer = str(case.visit), case.device.name
                dataset = ophthalmic_photograph(visit, case.dossier, number, jpeg, issuer)
                yield dataset.SOPInstanceUID, as_file(dataset)


def write_dicom(cases: QuerySet[Case], folder: Path) -> str:
    folder.mkdir()
    count = sum(bool((folder / f"{uid}.dcm").write_bytes(file)) for uid, file in _objects(cases))
    return f"DICOM files written: {count}."


def send_dicom(cases: QuerySet[Case], address: str, authority: Path | None) -> str:
    url = urlsplit(address)
    bare = checked_url(url._replace(netloc=url.netloc.rpartition("@")[2]).geturl(), "a PACS's")
    login = f"{unquote(url.username)}:{unquote(url.password or '')}" if url.username else None
    boundary, count = secrets.token_hex(16), 0
    headers = urllib3.make_headers(basic_auth=login) | {
        "Accept": "application/dicom+json",
        "Content-Type": f'multipart/related; type="application/dicom"; boundary={boundary}',
    }
    context = ssl.create_default_context(cafile=authority)
    pool = urllib3.PoolManager(headers=headers, ssl_context=context, timeout=120, retries=False)
    opening = f"--{boundary}\r\nContent-Type: application/dicom\r\n\r\n".encode()
    for _, file in _objects(cases):
        body = opening + file + f"\r\n--{boundary}--\r\n".encode()
        try:
            response = pool.request("POST", f"{bare.removesuffix('/studies')}/studies", body=body)
            fault = "" if _is_stored(response) else f"did not store one (status {response.status})"
        except urllib3.exceptions.HTTPError as error:
            fault = f"cannot be reached ({type(error).__name__})"
        if fault:
            raise InputError(f"The PACS {fault}, after {count} photographs. Sending again is safe.")
        count += 1
    return f"Photographs stored in the PACS: {count}."


def _is_stored(response: urllib3.BaseHTTPResponse) -> bool:
    try:
        answer = response.json()
        stored, failed = (answer.get(tag, {}).get("Value") for tag in (_STORED_SOPS, _FAILED_SOPS))
    except (ValueError, AttributeError):
        return False
    return response.status in (200, 202) and bool(stored) and not failed


def write_fhir(cases: QuerySet[Case], path: Path) -> str:
    known, count = set[int](), 0
    with path.open("w", encoding="utf-8") as file:
        file.write('{"resourceType": "Bundle", "type": "collection"')
        separator = ', "entry": [\n'
        for count, case in enumerate(cases.select_related("device").order_by("-day").iterator(), 1):  # noqa: B007
            resources = fhir.results(str(case.visit), case.dossier, case.verdict)
            if case.patient_id not in known:
                known.add(case.patient_id)
                resources.insert(0, fhir.patient(case.dossier, case.device.name))
            for resource in resources:
                file.write(separator + json.dumps(fhir.entry(resource), ensure_ascii=False))
                separator = ",\n"
        file.write("\n]}\n" if count else "}\n")
    return f"Visits exported: {count}."
