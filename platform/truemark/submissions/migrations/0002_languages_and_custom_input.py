from typing import Any

from django.db import migrations, models


def give_drafts_their_language(apps: Any, _: object) -> None:
    drafts = apps.get_model("submissions", "Draft").objects
    for language in set(drafts.values_list("question__current__language", flat=True)):
        drafts.filter(question__current__language=language).update(language=language)


class Migration(migrations.Migration):
    dependencies = [("submissions", "0001_initial")]

    operations = [
        migrations.AddField("submission", "custom_input", models.TextField(null=True)),
        migrations.AddField(
            "draft", "language", models.CharField(default="", max_length=32), preserve_default=False
        ),
        migrations.RemoveConstraint("draft", "one_draft_per_question"),
        migrations.AddConstraint(
            "draft",
            models.UniqueConstraint(fields=("user", "question", "language"), name="one_draft_per_language"),
        ),
        migrations.RunPython(give_drafts_their_language, migrations.RunPython.noop),
    ]
