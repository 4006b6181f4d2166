"""Recognise a photograph of a token card."""

import cv2

from firmware_app.domain.errors import PhotoError
from firmware_app.domain.tokens import is_token, scanned
from firmware_app.photo.reader import decode

_WIDTHS_PX = (800, 400)  # a soft picture reads better small


def card_in(content: bytes) -> str | None:
    try:
        green = cv2.extractChannel(decode(content, colour_only=False).rgb, 1)
    except PhotoError:
        return None
    for width in _WIDTHS_PX:
        scale = width / max(green.shape)
        small = cv2.resize(green, None, None, scale, scale, cv2.INTER_AREA)
        found, texts, _, _ = cv2.QRCodeDetectorAruco().detectAndDecodeMulti(small)
        tokens = {scanned(text) for text in texts if scanned(text) != text} if found else set()
        if len(tokens) == len(texts) == 1 and is_token(token := tokens.pop()):
            return token
    return None
