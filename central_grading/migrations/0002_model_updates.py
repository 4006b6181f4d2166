from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("central_grading", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="UpdatePiece",
            fields=[
                ("offset", models.BigIntegerField(primary_key=True, serialize=False)),
                ("data", models.BinaryField()),
                ("signer", models.CharField(max_length=52)),
                ("number", models.BigIntegerField()),
                ("size", models.BigIntegerField()),
                ("sha256", models.CharField(max_length=64)),
            ],
        ),
    ]
