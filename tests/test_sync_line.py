"""Reaching the right centre: addresses, certificates, tokens and pauses."""

import time
from datetime import datetime, timedelta, timezone

import pytest
import trustme
from centre import faulty_line
from conftest import check_in, synced
from hypothesis import given
from hypothesis import strategies as st

from firmware_app.domain import wire
from firmware_app.domain.errors import InputError
from firmware_app.domain.sealing import Token
from firmware_app.sync import enrolment, network
from firmware_app.sync.line import Refused


@pytest.mark.parametrize(
    "answer",
    [
        (200, b"<html>Sign in to Village Wi-Fi</html>", {}),
        (200, b"", {}),
        (302, b"", {"Location": "/portal"}),
        (401, b"Sign in", {}),
        (200, wire.encode(wire.Reply("an old nonce", "Jeep 1", "mark")), {}),
    ],
)
def test_a_captive_portal_is_no_acknowledgement(desk, new_centre, answer):
    visit = check_in(desk)
    with faulty_line(None, lambda _: answer) as url:
        network.enrol(desk.store, url, new_centre[1][0], offline=True)
        assert "sign-in page" in synced(desk).interrupted
    assert not desk.store.visits.get(visit).synced


@pytest.mark.parametrize(
    "headers",
    [
        {"Retry-After": "600"},
        {"Retry-After": "Mon, 01 Jan 2001 00:10:00 GMT", "Date": "Mon, 01 Jan 2001 00:00:00 GMT"},
    ],
)
def test_retry_after_is_honoured_between_runs(desk, new_centre, headers):
    asked = []
    with faulty_line(None, lambda body: asked.append(body) or (429, b"", headers)) as url:
        network.enrol(desk.store, url, new_centre[1][0], offline=True)
        synced(desk)
        assert "asked for a pause" in synced(desk).interrupted
    state = enrolment.state_in(desk.store.home)
    assert (len(asked), state.wait_s) == (1, 600)
    assert state.seconds_left(time.time() + 601) == state.seconds_left(0) == 0


def test_tls_is_verified_and_a_wrong_clock_is_named(desk, centre, tmp_path):
    authority, now = trustme.CA(), datetime.now(timezone.utc)
    authority.cert_pem.write_to_path(trusted := tmp_path / "authority.pem")

    def enrol(trust, **validity):
        made = authority.issue_cert("127.0.0.1", **validity)
        made.private_key_and_cert_chain_pem.write_to_path(tmp_path / "centre.pem")
        centre.kill()
        centre.start("--certificate", tmp_path / "centre.pem")
        return network.enrol(desk.store, f"127.0.0.1:{centre.port}", centre.tokens[0], trust)

    with pytest.raises(Refused, match="cannot be trusted"):
        enrol(None)
    with pytest.raises(Refused, match=r"clock says .* before"):
        enrol(trusted, not_before=now + timedelta(400))
    with pytest.raises(Refused, match=r"clock says .* after"):
        enrol(trusted, not_after=now - timedelta(400))
    assert "Enrolled at https" in enrol(trusted)
    check_in(desk)
    assert synced(desk).waiting == 0


@pytest.mark.parametrize(
    "url", ["http://centre.invalid", "http://localhost.invalid", "ftp://a", "http://[", "", "a:b"]
)
def test_plain_http_is_for_loopback_alone(desk, new_centre, url):
    with pytest.raises(InputError):
        network.enrol(desk.store, url, new_centre[1][0], offline=True)


@given(st.binary(min_size=52, max_size=52), st.integers(0, 87))
def test_a_token_survives_retyping_but_no_slip(raw, place):
    text = str(token := Token(raw[:20], raw[20:]))
    assert Token.parse(f" {text[:40].upper()}-\n{text[40:]} ") == token
    with pytest.raises(InputError):
        Token.parse(text[:place] + "ab"[text[place] == "a"] + text[place + 1 :])
