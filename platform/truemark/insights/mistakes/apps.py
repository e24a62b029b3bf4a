from django.apps import AppConfig


class MistakesConfig(AppConfig):
    name = "truemark.insights.mistakes"

    def ready(self) -> None:
        from truemark.insights.mistakes.hints import hint_for
        from truemark.submissions.advice import advisers

        advisers.append(hint_for)
