"""Where patients' data may be sent."""

import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit

from firmware_app.domain.errors import InputError


def checked_url(text: str, whose: str = "a centre's") -> str:
    try:
        url = urlsplit(text.strip() if "://" in text else f"https://{text.strip()}")
        sound = url.port != 0 and not (url.username or url.query or url.fragment)
    except ValueError:
        sound = False
    if not (sound and url.hostname and url.scheme in ("http", "https")):
        raise InputError(f"'{text}' is not {whose} address, such as https://grading.example.org")
    if url.scheme == "http" and not is_loopback(url.hostname):
        raise InputError("Patients' data only travels encrypted. Use an https address.")
    return url.geturl().rstrip("/")


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
