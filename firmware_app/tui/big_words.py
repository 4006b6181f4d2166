"""A decision in letters five lines high."""

from textual.content import Content

from firmware_app.domain.decisions import Outcome

_WORDS = {
    Outcome.ROUTINE: ("GO HOME", "#55ff55"),
    Outcome.REFER: ("REFER", "#ffff55"),
    Outcome.URGENT: ("URGENT", "#ff5555"),
}
_LETTERS = {
    " ": ". . . . .",
    "E": "### #.. ##. #.. ###",
    "F": "### #.. ##. #.. #..",
    "G": "#### #... #.## #..# ####",
    "H": "#.# #.# ### #.# #.#",
    "M": "#...# ##.## #.#.# #...# #...#",
    "N": "#..# ##.# #.## #..# #..#",
    "O": "### #.# #.# #.# ###",
    "R": "### #.# ##. #.# #.#",
    "T": "### .#. .#. .#. .#.",
    "U": "#.# #.# #.# #.# ###",
}


def big_word(outcome: Outcome) -> Content:
    word, colour = _WORDS[outcome]
    rows = zip(*(_LETTERS[letter].split() for letter in word), strict=True)
    text = "\n".join(".".join(row).replace(".", "  ").replace("#", "##") for row in rows)
    return Content(text).highlight_regex("#+", style=f"{colour} on {colour}")
