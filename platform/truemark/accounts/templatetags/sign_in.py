from django import template
from django.conf import settings

register = template.Library()


@register.simple_tag
def campus_name() -> str:
    """Empty while campus sign-in is off."""
    return settings.TRUEMARK_CAMPUS_NAME


@register.simple_tag
def sends_mail() -> bool:
    return settings.TRUEMARK_SENDS_MAIL
