"""Take a camera's file into the store, whoever's it may be."""

import hashlib
from dataclasses import dataclass, replace

from firmware_app.cameras.claims import follows
from firmware_app.cameras.token_cards import card_in
from firmware_app.domain.arrivals import Arrived, Claim
from firmware_app.records.inbox import Fate
from firmware_app.records.store import Store
from firmware_app.reports.overlay import overlay_jpeg
from firmware_app.screening.desk import Desk
from firmware_app.screening.examine import Examined, Examiner


@dataclass(frozen=True)
class Studied:
    """A file with all the slow work done, and nothing stored."""

    content: bytes
    arrived: Arrived
    picture: bytes | None
    card: str | None
    """The token, if this is a photograph of a card."""


def study(examiner: Examiner, source: str, name: str, content: bytes, claim: Claim) -> Studied:
    result = examiner.examine_content(name, content)
    if isinstance(result, Examined):
        findings, error, picture = result.analysis.findings, None, overlay_jpeg(result.analysis)
    else:
        findings, error, picture = None, result.error, None
    seen = findings and (findings.quality.dr_gradable or findings.quality.disc_gradable)
    arrived = Arrived(source, name, "", claim, findings, error, examiner.bundle.version)
    return Studied(content, arrived, picture, None if seen else card_in(content))


def keep(store: Store, studied: Studied) -> Arrived:
    store.require_room()
    sha256 = store.originals.keep(studied.content)
    if studied.picture:
        store.pictures.keep(studied.picture, sha256)
    return replace(studied.arrived, sha256=sha256)


def take_in(desk: Desk, studied: Studied, fingerprint: str) -> None:
    """Files must come in the camera's order, since a token card speaks for those that follow."""
    store = desk.store
    if Fate.ERASED in store.inbox.fates(hashlib.sha256(studied.content).hexdigest()):
        return
    arrived = keep(store, studied)
    with store.transaction():
        for earlier in store.inbox.damaged(desk.camp, arrived.name):
            if studied.content.startswith(store.originals.read(earlier.sha256)):
                store.inbox.settle(earlier, Fate.PUT_ASIDE, "the whole file came later")
        last = store.inbox.last(desk.camp)
        if studied.card:
            arrived = replace(arrived, claim=Claim(card=studied.card, sides_since_card=None))
        elif last and last.claim.card and follows(last.name, arrived.name):
            since = last.claim.sides_since_card
            sides = () if since is None else (*since, last.eye)
            claim = replace(arrived.claim, card=last.claim.card, sides_since_card=sides[-8:])
            arrived = replace(arrived, claim=claim)
        store.inbox.add(arrived, desk.camp, fingerprint, Fate.CARD if studied.card else Fate.HELD)
