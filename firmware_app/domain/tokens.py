"""Camp tokens such as 17K. The letter checks the number, so a slip of the finger is nobody."""

import re

CARD_PREFIX = "EYECAMP:CARD:"
LAST_CARD = 999
"""Higher numbers go to people who get no card."""
_LETTERS = "ABCEFGHJMNPSTUVWXKY"  # a prime number of them; R and L would read as sides


def token(number: int) -> str:
    return f"{number}{_LETTERS[number % len(_LETTERS)]}"


def scanned(text: str) -> str:
    """What a barcode scanner typed, without a card's prefix."""
    return re.sub(f"(?i)^{CARD_PREFIX}", "", text.strip())


def is_token(text: str) -> bool:
    number = re.fullmatch(r"([0-9]{1,7})[A-Za-z]", text)
    return number is not None and token(int(number[1])) == text.upper()
