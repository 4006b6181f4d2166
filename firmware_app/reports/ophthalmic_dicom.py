"""A photograph as a DICOM Ophthalmic Photography 8 Bit Image."""

import hashlib
import io

from PIL import Image
from pydicom import Dataset, FileMetaDataset, uid
from pydicom.encaps import encapsulate

from firmware_app.domain.dossier import Dossier
from firmware_app.domain.findings import Eye
from firmware_app.domain.person import Sex

_SEXES = {Sex.FEMALE: "F", Sex.MALE: "M", Sex.OTHER: "O", None: ""}
_LONG_BYTES = 64
_UNKNOWN = (  # the standard wants these present, even when empty
    *("ReferringPhysicianName", "AccessionNumber", "PatientOrientation"),
    *("PatientEyeMovementCommanded", "HorizontalFieldOfView", "EmmetropicMagnification"),
    *("IntraOcularPressure", "PupilDilated", "DetectorType", "RefractiveStateSequence"),
    *("IlluminationTypeCodeSequence", "LightPathFilterTypeStackCodeSequence"),
    *("ImagePathFilterTypeStackCodeSequence", "LensesCodeSequence", "AcquisitionContextSequence"),
)


def ophthalmic_photograph(
    visit: str, dossier: Dossier, number: int, jpeg: bytes, issuer: str
) -> Dataset:
    """Picture `number` of the dossier, from a baseline JPEG of it."""
    d = Dataset()
    for keyword in _UNKNOWN:
        setattr(d, keyword, None)
    _describe(d, dossier, issuer)
    eye = dossier.pictures[number].eye
    # A PACS silently drops a changed object that comes under an old UID.
    identity = [visit, str(d.PatientID), str(d.PatientName), str(d.PatientBirthDate), d.PatientSex]
    d.StudyID = visit[:8]
    d.StudyInstanceUID = _uid(*identity)
    d.SeriesInstanceUID = _uid(*identity, eye.value)
    d.SOPInstanceUID = _uid(*identity, eye.value, hashlib.sha256(jpeg).hexdigest())
    d.SOPClassUID, d.Modality = uid.OphthalmicPhotography8BitImageStorage, "OP"
    d.ImageLaterality, d.SeriesNumber = ("R", 1) if eye is Eye.RIGHT else ("L", 2)
    d.InstanceNumber = number + 1
    d.AnatomicRegionSequence = [_code("5665001", "Retina")]
    d.AcquisitionDeviceTypeCodeSequence = [_code("409898007", "Fundus Camera")]
    d.SynchronizationFrameOfReferenceUID = "1.2.840.10008.15.1.1"
    d.SynchronizationTrigger, d.AcquisitionTimeSynchronized = "NO TRIGGER", "N"
    _embed(d, jpeg)
    d.file_meta = FileMetaDataset()
    d.file_meta.TransferSyntaxUID = uid.JPEGBaseline8Bit
    return d


def as_file(dataset: Dataset) -> bytes:
    content = io.BytesIO()
    dataset.save_as(content, enforce_file_format=True)
    return content.getvalue()


def _describe(d: Dataset, dossier: Dossier, issuer: str) -> None:
    person = dossier.person
    d.SpecificCharacterSet = "ISO_IR 192"
    # A typed ID is one device's alone, and a PACS would merge two people who share one.
    d.PatientID = dossier.patient
    if dossier.given_id:
        other = Dataset()
        other.PatientID, other.IssuerOfPatientID = _text(dossier.given_id), _text(issuer)
        other.TypeOfPatientID = "TEXT"
        d.OtherPatientIDsSequence = [other]
    name = (person.name if person else dossier.label).replace("^", " ").replace("=", " ")
    d.PatientName = _text(name, _LONG_BYTES - 1) + "^"
    d.PatientBirthDate = person.born.replace("-", "") if person and len(person.born) > 4 else ""
    d.PatientSex = _SEXES[person.sex if person else None]
    if person and (age := person.age(dossier.day)) is not None:
        d.PatientAge = f"{max(age, 0):03}Y"
    day, time = f"{dossier.day:%Y%m%d}", f"{dossier.at:%H%M%S}"
    d.StudyDate, d.ContentDate, d.StudyTime, d.ContentTime = day, day, time, time
    d.AcquisitionDateTime = day + time
    d.StudyDescription, d.InstitutionName = "Retinal screening", _text(dossier.camp)
    d.Manufacturer = _text(dossier.camera)


def _embed(d: Dataset, jpeg: bytes) -> None:
    d.Columns, d.Rows = Image.open(io.BytesIO(jpeg)).size
    d.ImageType, d.BurnedInAnnotation = ["ORIGINAL", "PRIMARY", "", "COLOR"], "NO"
    d.SamplesPerPixel, d.PhotometricInterpretation, d.PlanarConfiguration = 3, "YBR_FULL_422", 0
    d.BitsAllocated, d.BitsStored, d.HighBit, d.PixelRepresentation = 8, 8, 7, 0
    d.NumberOfFrames, d.FrameIncrementPointer, d.FrameTime = 1, 0x00181063, 0
    d.LossyImageCompression, d.LossyImageCompressionMethod = "01", "ISO_10918_1"
    d.LossyImageCompressionRatio = f"{3 * d.Rows * d.Columns / len(jpeg):.1f}"
    # The standard demands a scale, and no camera gives one: this is a 45-degree field's.
    d.PixelSpacing = [f"{13 / d.Columns:.5f}"] * 2
    d.PixelData = encapsulate([jpeg])


def _text(text: str, most_bytes: int = _LONG_BYTES) -> str:
    return text.replace("\\", "/").encode()[:most_bytes].decode(errors="ignore")


def _uid(*parts: str) -> str:
    return f"2.25.{int(hashlib.sha256(repr(parts).encode()).hexdigest()[:32], 16)}"


def _code(value: str, meaning: str) -> Dataset:
    code = Dataset()
    code.CodeValue, code.CodingSchemeDesignator, code.CodeMeaning = value, "SCT", meaning
    return code
