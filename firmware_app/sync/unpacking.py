"""Take in a reply: its receipts, verdicts and rosters, all or nothing."""

from collections import Counter
from dataclasses import dataclass, field, replace

import msgspec

from firmware_app.domain import wire
from firmware_app.domain.errors import InputError
from firmware_app.domain.labels import Label
from firmware_app.domain.notices import Briefing, FollowedUp, Forget, Graded, Notice, Withdrawn
from firmware_app.domain.verdicts import Verdict
from firmware_app.records.store import Store


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    faults: dict[str, str] = field(default_factory=dict)
    """By visit."""
    restored: bool = False

    def lines(self) -> list[str]:
        lines = [". ".join(f"{what}: {n}" for what, n in self.counts.items() if n) + "."]
        lines += ["The centre had lost some visits, so they go again."] * self.restored
        lines += [f"Visit {visit}: {why}" for visit, why in list(self.faults.items())[:10]]
        return [line for line in lines if line != "."]


def take(store: Store, reply: wire.Reply, tally: Tally) -> bool:
    """Whether it brought letters that were new."""
    outbox, counts = store.outbox, Counter[str]()
    with store.transaction():
        if reply.surviving is not None:
            outbox.doubt_all_but(reply.surviving)
            tally.restored = True
        if mark := reply.mark:
            outbox.replace_marks(reply.checked, mark)
            for patient in reply.erased:
                outbox.confirm_erasure(patient, mark)
            counts["Visits delivered"] = sum(
                outbox.confirm_visit(r.visit, r.revision, mark)
                for r in reply.receipts
                if not r.refusal
            )
            counts["Files delivered"] = sum(
                outbox.confirm_file(held.key, mark, lost=not held.sha256) and bool(held.sha256)
                for held in reply.holdings
                if held.settled
            )
        store.mail.acknowledged(reply.acknowledged)
        new = False
        for letter in reply.letters:
            if (notice := _notice(letter)) and store.mail.is_new(letter.id):
                new = True
                counts.update(_heed(store, notice))
    tally.counts.update(counts)
    tally.faults |= {r.visit: r.refusal for r in reply.receipts if r.refusal}
    return new


def _notice(letter: wire.Letter) -> Notice | None:
    """One that this version cannot read stays at the centre, for a later version."""
    try:
        notice: Notice = msgspec.msgpack.decode(letter.notice, type=Notice)
    except (msgspec.MsgspecError, InputError):
        return None
    return notice


def _heed(store: Store, notice: Notice) -> list[str]:
    """Returns what to count it as."""
    match notice:
        case Graded(verdict=verdict):
            return _take_verdict(store, verdict)
        case FollowedUp(visit=visit, outcome=outcome):
            store.visits.stand_followed_up(visit, outcome)
        case Withdrawn(visit=visit) if store.visits.find(visit):
            consent = replace(store.visits.consent(visit), remote_grading=False)
            store.visits.change_consent(visit, consent)
        case Briefing(patient=patient) if not store.erasure.was_erased(patient):
            _take_briefing(store, notice)
            return ["People from rosters"]
        case Forget(patient=patient) if store.people.exists(patient):
            if notice.even_if_seen or not store.visits.of_patient(patient):
                store.erase(patient, "the centre")
                return ["People erased"]
            store.mail.brief(patient, [])
    return []


def _take_verdict(store: Store, verdict: Verdict) -> list[str]:
    visit, earlier = store.visits.find(verdict.visit), store.mail.verdict(verdict.visit)
    if visit is None or (earlier and earlier.at >= verdict.at):
        return []
    recall, news = verdict.recall(visit.decided, earlier, store.mail.is_to_recall(visit.visit))
    store.mail.add_verdict(verdict, recall)
    if news:
        store.visits.stand_followed_up(visit.visit, None)
    return ["Verdicts", *["People to recall"] * news]


def _take_briefing(store: Store, briefing: Briefing) -> None:
    people, patient = store.people, briefing.patient
    if not people.exists(patient):
        people.register(patient)
    known = people.get(patient, None)
    if briefing.person and known.person is None:
        people.describe(patient, briefing.person)
    # On this device the same ID may be somebody else's.
    label = Label(briefing.given_id) if briefing.given_id and not known.given_id else None
    if label and not people.labelled(label, None):
        people.label(patient, label, None)
    store.mail.brief(patient, briefing.earlier)
