import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Audit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("who", models.TextField()),
                ("action", models.TextField()),
                ("subject", models.TextField(db_index=True, default="")),
            ],
        ),
        migrations.CreateModel(
            name="Camera",
            fields=[
                ("name", models.TextField(primary_key=True, serialize=False)),
                ("cases", models.IntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Device",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True)),
                ("token_digest", models.CharField(max_length=64, unique=True)),
                ("revoked", models.BooleanField(default=False)),
                ("store", models.UUIDField(null=True, unique=True)),
                ("reply_key", models.BinaryField(null=True)),
                ("last_contact", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Case",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("visit", models.UUIDField()),
                ("revision", models.BigIntegerField(default=0)),
                ("arrived_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("day", models.DateField()),
                ("camp", models.TextField()),
                ("operator", models.TextField()),
                ("camera", models.TextField(default="")),
                ("outcome", models.CharField(max_length=8)),
                ("opinion", models.CharField(max_length=8)),
                ("ungradable", models.BooleanField()),
                ("told", models.BooleanField()),
                ("research", models.BooleanField()),
                ("state", models.CharField(default="no photographs", max_length=20)),
                ("listed", models.BooleanField(default=False)),
                ("new_camera", models.BooleanField(null=True)),
                ("chance", models.FloatField(default=1)),
                ("priority", models.SmallIntegerField(default=0)),
                ("due_at", models.DateTimeField(null=True)),
                ("round", models.SmallIntegerField(default=1)),
                ("held_until", models.DateTimeField(null=True)),
                ("verdict_json", models.TextField(default="")),
                ("graded", models.CharField(default="", max_length=8)),
                ("last_grade", models.CharField(default="", max_length=8)),
                ("turnaround_days", models.FloatField(null=True)),
                ("referral", models.CharField(default="", max_length=8)),
                ("clinic_by", models.DateField(null=True)),
                ("recall", models.BooleanField(default=False)),
                ("recalled_at", models.DateTimeField(null=True)),
                ("follow_up", models.CharField(default="", max_length=12)),
                ("follow_up_note", models.TextField(default="")),
                (
                    "first_grader",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "holder",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "device",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="cases",
                        to="central_grading.device",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="File",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("original", models.CharField(max_length=64)),
                ("kind", models.CharField(max_length=8)),
                ("sha256", models.CharField(default="", max_length=64)),
                ("size", models.BigIntegerField(default=0)),
                ("received", models.BigIntegerField(default=0)),
                ("stored", models.BooleanField(default=False)),
                ("lost", models.BooleanField(default=False)),
                ("released", models.BooleanField(default=False)),
                (
                    "device",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="files",
                        to="central_grading.device",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Grade",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("round", models.SmallIntegerField()),
                ("grades_json", models.TextField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="grades",
                        to="central_grading.case",
                    ),
                ),
                (
                    "grader",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Mark",
            fields=[
                ("id", models.CharField(max_length=16, primary_key=True, serialize=False)),
                (
                    "device",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="marks",
                        to="central_grading.device",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Patient",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.UUIDField()),
                ("person", models.UUIDField(db_index=True, default=uuid.uuid4)),
                ("revision", models.BigIntegerField(default=0)),
                ("label", models.TextField(default="")),
                ("name", models.TextField(default="")),
                ("born", models.TextField(default="")),
                ("contact", models.TextField(default="")),
                ("village", models.TextField(default="")),
                ("village_key", models.TextField(db_index=True, default="")),
                ("search", models.TextField(default="")),
                ("erasure_asked", models.BooleanField(default=False)),
                ("forgotten", models.BooleanField(default=False)),
                (
                    "device",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="patients",
                        to="central_grading.device",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Letter",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("topic", models.CharField(db_index=True, max_length=60)),
                ("notice", models.BinaryField()),
                (
                    "device",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="letters",
                        to="central_grading.device",
                    ),
                ),
                (
                    "patient",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="central_grading.patient",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="case",
            name="patient",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="cases",
                to="central_grading.patient",
            ),
        ),
        migrations.CreateModel(
            name="Photograph",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("original", models.CharField(db_index=True, max_length=64)),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="photographs",
                        to="central_grading.case",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Piece",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("offset", models.BigIntegerField()),
                ("data", models.BinaryField()),
                (
                    "file",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pieces",
                        to="central_grading.file",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.BigIntegerField()),
                ("dossier", models.TextField()),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="central_grading.case",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tombstone",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.UUIDField()),
                ("revision", models.BigIntegerField(default=4611686018427387904)),
                (
                    "device",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tombstones",
                        to="central_grading.device",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="file",
            index=models.Index(
                condition=models.Q(("released", True)), fields=["device"], name="released"
            ),
        ),
        migrations.AlterUniqueTogether(
            name="file",
            unique_together={("device", "original", "kind")},
        ),
        migrations.AlterUniqueTogether(
            name="grade",
            unique_together={("case", "round", "grader")},
        ),
        migrations.AlterUniqueTogether(
            name="patient",
            unique_together={("device", "key")},
        ),
        migrations.AddIndex(
            model_name="case",
            index=models.Index(
                condition=models.Q(("listed", True)), fields=["priority", "due_at"], name="worklist"
            ),
        ),
        migrations.AddIndex(
            model_name="case",
            index=models.Index(
                condition=models.Q(("listed", True)), fields=["due_at"], name="overdue"
            ),
        ),
        migrations.AlterUniqueTogether(
            name="case",
            unique_together={("device", "visit")},
        ),
        migrations.AlterUniqueTogether(
            name="revision",
            unique_together={("case", "number")},
        ),
        migrations.AlterUniqueTogether(
            name="tombstone",
            unique_together={("device", "key")},
        ),
    ]
