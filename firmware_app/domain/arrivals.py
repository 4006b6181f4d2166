"""A file from a camera, before it is anyone's."""

from dataclasses import dataclass

from firmware_app.domain.findings import Eye, Findings


@dataclass(frozen=True)
class Claim:
    """What a file's name, folder, tags or token card say about whose it is."""

    sure: tuple[str, ...] = ()
    """Texts that were typed or shown as an ID."""
    possible: tuple[str, ...] = ()
    """Texts that may as well be the camera's own counters."""
    eye: Eye | None = None
    card: str | None = None
    """The token card photographed before it, with no file missing in between."""
    sides_since_card: tuple[Eye | None, ...] | None = ()
    """Of the photographs between that card and this one. None for the card's own picture."""


@dataclass(frozen=True)
class Arrived:
    source: str
    name: str
    """Its path on the camera."""
    sha256: str
    claim: Claim
    findings: Findings | None
    error: str | None
    """Why there are no findings."""
    bundle: str
    number: int = 0
    camp: str = ""
    note: str = ""
    """Why it is held, or why it was put aside."""

    @property
    def eye(self) -> Eye | None:
        """None when nothing gives the side, or the camera and the picture disagree."""
        sides = {self.claim.eye, self.findings.eye if self.findings else None} - {None}
        return sides.pop() if len(sides) == 1 else None
