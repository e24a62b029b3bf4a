from typing import Any

from django.db import migrations, models


def allow_own_language(apps: Any, _: object) -> None:
    versions = apps.get_model("bank", "QuestionVersion").objects
    for language in set(versions.values_list("language", flat=True)):
        versions.filter(language=language).update(languages=[language])


class Migration(migrations.Migration):
    dependencies = [("bank", "0001_initial")]

    operations = [
        migrations.AddField("questionversion", "type", models.CharField(default="code", max_length=16)),
        migrations.AddField("questionversion", "languages", models.JSONField(default=list)),
        migrations.RunPython(allow_own_language, migrations.RunPython.noop),
    ]
