"""Video cameras, DICOM files and the DICOM receiver."""

import io
import os
import shutil
import socket
import subprocess
import sys
from contextlib import closing, nullcontext
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from conftest import saved
from PIL import Image
from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset
from pydicom.encaps import encapsulate

from firmware_app.cameras import folders
from firmware_app.cameras.camera import CameraError
from firmware_app.cameras.claims import claim_of
from firmware_app.cameras.receiver import Receiver
from firmware_app.cameras.video import BURST, PiCamera, UsbVideo
from firmware_app.domain.findings import Eye
from firmware_app.photo.reader import decode
from firmware_app.screening.settings import CameraKind, Settings


def dicom(picture, form="RGB", side="L"):
    made = Dataset()
    made.file_meta = FileMetaDataset()
    made.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    made.SOPClassUID, made.Modality = uid.OphthalmicPhotography8BitImageStorage, "OP"
    made.PatientID, made.ImageLaterality = "12", side
    pixels = picture.convert("YCbCr") if form == "YBR_FULL" else picture
    made.set_pixel_data(np.asarray(pixels), "RGB" if form == "JPEG" else form, 8)
    if form == "JPEG":
        made.file_meta.TransferSyntaxUID = uid.JPEGBaseline8Bit
        made.PhotometricInterpretation = "YBR_FULL_422"
        made.PixelData = encapsulate([saved(picture, "JPEG", quality=95, subsampling=1)])
        made["PixelData"].is_undefined_length = True
    content = io.BytesIO()
    made.save_as(content, enforce_file_format=True)
    return content.getvalue()


def test_a_resting_folder_is_not_listed_until_something_stirs(tmp_path, shots, monkeypatch):
    monkeypatch.setattr(folders, "SETTLE_S", 0)
    monkeypatch.setattr(folders, "_RESTS", 10**9)
    (deep := tmp_path / "a" / "empty").mkdir(parents=True)
    os.utime(deep, (0, 0))
    camera = folders.WatchedFolder(tmp_path)
    assert camera.ready() == camera.ready() == []
    with monkeypatch.context() as patch:
        patch.setattr(camera, "_files", lambda: pytest.fail("it was listed"))
        assert camera.ready() == []
    (deep / "1.jpg").write_bytes(shots["left"])
    assert [file.name for file in camera.ready()] == ["a/empty/1.jpg"]


@pytest.mark.parametrize("form", ["RGB", "YBR_FULL", "JPEG"])
def test_dicom_gives_the_pixels_the_patient_and_the_side(form, retina):
    content = dicom(retina.reduce(4), form)
    assert np.abs(decode(content).rgb - np.asarray(retina.reduce(4), int)).mean() < 2
    claim = claim_of("1.dcm", content, False)
    assert (claim.sure, claim.eye) == (("12",), Eye.LEFT)


def test_dicom_is_analysed_or_refused_like_any_file(retina, report_on):
    assert report_on(dicom(retina))["eye"] == "left"
    assert "cut short" in report_on(dicom(retina)[:-9000])["error"]


@pytest.mark.skipif(not shutil.which("storescu", path="/usr/bin"), reason="needs dcmtk")
def test_the_receiver_takes_files_from_storescu(retina, tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "SETTLE_S", 0)
    assert Settings().camera is not CameraKind.DICOM
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
        with pytest.raises(CameraError, match="cannot listen"):
            Receiver(tmp_path / "spool", "127.0.0.1", port)

    def send(form, *options):
        (tmp_path / "a.dcm").write_bytes(dicom(retina.reduce(4), form))
        command = ["/usr/bin/storescu", *options, "127.0.0.1", str(port), tmp_path / "a.dcm"]
        return subprocess.run(command, capture_output=True).returncode

    with closing(Receiver(tmp_path / "spool", "127.0.0.1", port)) as receiver:
        assert send("RGB", "-aec", "EYECAMP") == send("JPEG", "-xy", "-aec", "EYECAMP") == 0
        assert send("RGB", "-aec", "OTHER") != 0
        files = receiver.ready()
        assert [decode(file.path.read_bytes()).file_shape for file in files] == [(353, 353)] * 2
        for file in files:
            receiver.done(file)
    assert list((tmp_path / "spool").iterdir()) == []
    assert send("RGB", "-aec", "EYECAMP") != 0


def burst(retina):
    """Soft frames, a noisy blink, and one that is sharp."""
    bgr = np.asarray(retina.resize((640, 640)))[..., ::-1].copy()
    frames = [cv2.GaussianBlur(bgr, (0, 0), 1 + n % 3) for n in range(BURST)]
    frames[1] = np.random.default_rng(0).normal(15, 4, bgr.shape).clip(0).astype(np.uint8)
    frames[5] = bgr
    return frames


def difference(content, bgr):
    return np.abs(np.asarray(Image.open(io.BytesIO(content)), int) - bgr[..., ::-1]).mean()


def test_usb_video_keeps_the_sharpest_fresh_frame(retina, tmp_path):
    """A video file stands in for the device. Its first frames are the last person's."""
    frames = burst(retina)
    writer = cv2.VideoWriter(
        str(tmp_path / "v.avi"), cv2.VideoWriter.fourcc(*"FFV1"), 10, (640, 640)
    )
    for frame in [frames[5][::-1].copy()] * 5 + frames:
        writer.write(frame)
    writer.release()
    with closing(UsbVideo(str(tmp_path / "v.avi"))) as camera:
        assert difference(camera.capture(Eye.LEFT), frames[5]) == 0
        with pytest.raises(CameraError, match="cable"):
            camera.capture(Eye.LEFT)
        assert camera.preview().shape == (640, 640, 3)  # plugged in again


def test_the_pi_camera_locks_its_colours(retina, monkeypatch):
    """Against a stand-in for picamera2."""
    frames, calls = burst(retina), {}
    coming = iter(frames)

    def captured_request(flush):
        assert flush
        return nullcontext(SimpleNamespace(make_array=lambda _: next(coming)))

    device = SimpleNamespace(
        create_still_configuration=dict,
        configure=calls.update,
        start=list,
        captured_request=captured_request,
    )
    monkeypatch.setitem(sys.modules, "picamera2", SimpleNamespace(Picamera2=lambda: device))
    assert difference(PiCamera(9000, 2, (1.5, 1.7)).capture(Eye.LEFT), frames[5]) == 0
    assert calls["main"] == {"format": "RGB888"}
    assert list(calls["controls"].values()) == [False, False, 9000, 2, (1.5, 1.7)]
    monkeypatch.setitem(sys.modules, "picamera2", None)
    with pytest.raises(CameraError, match="not installed"):
        PiCamera(9000, 2, (1.5, 1.7)).preview()
