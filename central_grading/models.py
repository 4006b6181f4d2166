"""What the centre stores."""

import uuid
from functools import cached_property
from typing import ClassVar

import msgspec
from django.conf import settings
from django.db import models
from django.db.models import CASCADE, PROTECT, Q
from django.utils import timezone

from firmware_app.domain.camp import FollowUp
from firmware_app.domain.dossier import Dossier
from firmware_app.domain.notices import Notice
from firmware_app.domain.verdicts import Verdict


class Device(models.Model):
    name = models.CharField(max_length=100, unique=True)
    token_digest = models.CharField(max_length=64, unique=True)
    revoked = models.BooleanField(default=False)
    store = models.UUIDField(null=True, unique=True)
    reply_key = models.BinaryField(null=True)
    """Known once it has used a USB stick."""
    last_contact = models.DateTimeField(null=True)

    def lock(self) -> None:
        """One writer for each device's records, until the transaction ends."""
        Device.objects.select_for_update(no_key=True).get(pk=self.pk)

    def write(self, topic: str, notice: Notice, patient: "Patient | None") -> None:
        """It replaces an unread letter on the same topic."""
        self.letters.filter(topic=topic).delete()
        self.letters.create(topic=topic, patient=patient, notice=msgspec.msgpack.encode(notice))


class Mark(models.Model):
    """Made after all that a reply confirms, so a backup that has it has those too."""

    id = models.CharField(max_length=16, primary_key=True)
    device = models.ForeignKey(Device, CASCADE, related_name="marks")


class Tombstone(models.Model):
    """An erased patient or withdrawn visit, which a replayed message must not bring back."""

    FOR_GOOD = 2**62
    device = models.ForeignKey(Device, CASCADE, related_name="tombstones")
    key = models.UUIDField()
    revision = models.BigIntegerField(default=FOR_GOOD)

    class Meta:
        unique_together = ("device", "key")


class Patient(models.Model):
    """As one device knows them. Linked patients share a `person`."""

    device = models.ForeignKey(Device, PROTECT, related_name="patients")
    key = models.UUIDField()
    person = models.UUIDField(default=uuid.uuid4, db_index=True)
    revision = models.BigIntegerField(default=0)
    label = models.TextField(default="")
    name = models.TextField(default="")
    born = models.TextField(default="")
    contact = models.TextField(default="")
    village = models.TextField(default="")
    village_key = models.TextField(default="", db_index=True)
    search = models.TextField(default="")
    erasure_asked = models.BooleanField(default=False)
    """A patient who was linked to this one has been erased."""
    forgotten = models.BooleanField(default=False)
    """Its device was told to drop what it knew of them from a roster."""

    class Meta:
        unique_together = ("device", "key")


class Letter(models.Model):
    """Kept until the device says that it has it."""

    key = models.UUIDField(default=uuid.uuid4, unique=True)
    device = models.ForeignKey(Device, CASCADE, related_name="letters")
    patient = models.ForeignKey(Patient, CASCADE, null=True)
    topic = models.CharField(max_length=60, db_index=True)
    notice = models.BinaryField()


class State(models.TextChoices):
    NOT_SAMPLED = "not sampled"
    NO_PHOTOGRAPHS = "no photographs"
    AWAITING = "awaiting photographs"
    GRADING = "grading"
    ARBITRATION = "arbitration"
    GRADED = "graded"


CLOSED = [outcome.value for outcome in FollowUp if outcome.closes_referral]


class Case(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    device = models.ForeignKey(Device, PROTECT, related_name="cases")
    visit = models.UUIDField()
    patient = models.ForeignKey(Patient, CASCADE, related_name="cases")
    revision = models.BigIntegerField(default=0)
    arrived_at = models.DateTimeField(default=timezone.now)

    day = models.DateField()
    camp = models.TextField()
    operator = models.TextField()
    camera = models.TextField(default="")
    outcome = models.CharField(max_length=8)
    opinion = models.CharField(max_length=8)
    """The device's, from the photographs alone."""
    ungradable = models.BooleanField()
    told = models.BooleanField()
    research = models.BooleanField()

    state = models.CharField(max_length=20, default=State.NO_PHOTOGRAPHS)
    listed = models.BooleanField(default=False)
    new_camera = models.BooleanField(null=True)
    chance = models.FloatField(default=1)
    """Of being chosen for grading."""
    priority = models.SmallIntegerField(default=0)
    due_at = models.DateTimeField(null=True)
    round = models.SmallIntegerField(default=1)
    """Rises when the photographs change."""
    holder = models.ForeignKey(settings.AUTH_USER_MODEL, PROTECT, null=True, related_name="+")
    held_until = models.DateTimeField(null=True)
    first_grader = models.ForeignKey(settings.AUTH_USER_MODEL, PROTECT, null=True, related_name="+")
    verdict_json = models.TextField(default="")
    graded = models.CharField(max_length=8, default="")
    last_grade = models.CharField(max_length=8, default="")
    """The outcome of the latest grade of these photographs, even one in arbitration."""
    turnaround_days = models.FloatField(null=True)

    referral = models.CharField(max_length=8, default="")
    """The more pressing of slip and verdict, if either refers."""
    clinic_by = models.DateField(null=True)
    recall = models.BooleanField(default=False)
    recalled_at = models.DateTimeField(null=True)
    """When the verdict was made that last started a recall."""
    follow_up = models.CharField(max_length=12, default="")
    follow_up_note = models.TextField(default="")

    class Meta:
        unique_together = ("device", "visit")
        indexes: ClassVar = [
            models.Index(fields=["priority", "due_at"], condition=Q(listed=True), name="worklist"),
            models.Index(fields=["due_at"], condition=Q(listed=True), name="overdue"),
        ]

    @cached_property
    def dossier(self) -> Dossier:
        return msgspec.json.decode(self.revisions.get(number=self.revision).dossier, type=Dossier)

    @property
    def verdict(self) -> Verdict | None:
        return msgspec.json.decode(self.verdict_json, type=Verdict) if self.verdict_json else None

    @property
    def code(self) -> str:
        """What graders know it by."""
        return self.id.hex[:8]

    def move_to(self, state: State) -> None:
        self.state, self.listed = state, state in (State.GRADING, State.ARBITRATION)


class Revision(models.Model):
    case = models.ForeignKey(Case, CASCADE, related_name="revisions")
    number = models.BigIntegerField()
    dossier = models.TextField()

    class Meta:
        unique_together = ("case", "number")


class Photograph(models.Model):
    case = models.ForeignKey(Case, CASCADE, related_name="photographs")
    original = models.CharField(max_length=64, db_index=True)


class File(models.Model):
    """One kind of one photograph. It is never shared between devices."""

    device = models.ForeignKey(Device, PROTECT, related_name="files")
    original = models.CharField(max_length=64)
    kind = models.CharField(max_length=8)
    sha256 = models.CharField(max_length=64, default="")
    size = models.BigIntegerField(default=0)
    received = models.BigIntegerField(default=0)
    stored = models.BooleanField(default=False)
    lost = models.BooleanField(default=False)
    released = models.BooleanField(default=False)
    """To be deleted, unless a case still shows it."""

    class Meta:
        unique_together = ("device", "original", "kind")
        indexes: ClassVar = [
            models.Index(fields=["device"], condition=Q(released=True), name="released")
        ]

    @property
    def name(self) -> str:
        return f"{self.device_id}/{self.original[:2]}/{self.original}.{self.kind}"


class Piece(models.Model):
    """In the database, so that any worker can take the next."""

    file = models.ForeignKey(File, CASCADE, related_name="pieces")
    offset = models.BigIntegerField()
    data = models.BinaryField()


class UpdatePiece(models.Model):
    """Of the one model update on offer. The other fields describe the whole."""

    offset = models.BigIntegerField(primary_key=True)
    data = models.BinaryField()
    signer = models.CharField(max_length=52)
    number = models.BigIntegerField()
    size = models.BigIntegerField()
    sha256 = models.CharField(max_length=64)


class Camera(models.Model):
    name = models.TextField(primary_key=True)
    cases = models.IntegerField(default=0)
    """Counted until it is no longer new."""


class Grade(models.Model):
    case = models.ForeignKey(Case, CASCADE, related_name="grades")
    round = models.SmallIntegerField()
    grader = models.ForeignKey(settings.AUTH_USER_MODEL, PROTECT, related_name="+")
    grades_json = models.TextField()
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        unique_together = ("case", "round", "grader")


class Audit(models.Model):
    """It names no patient, and so outlives an erasure."""

    at = models.DateTimeField(default=timezone.now)
    who = models.TextField()
    action = models.TextField()
    subject = models.TextField(default="", db_index=True)


def audit(who: object, action: str, subject: object = "") -> None:
    Audit.objects.create(who=str(who), action=action, subject=str(subject))
