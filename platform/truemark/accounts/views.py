from typing import Any

from axes.utils import reset as lift_lock_out
from django.contrib.auth import views as auth_views
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpResponse

from truemark.accounts.forms import ChangePasswordForm, SetPasswordForm, SignInForm
from truemark.accounts.models import User

PASSWORD_BACKEND = "truemark.accounts.sessions.PasswordBackend"


class SignIn(auth_views.LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm
    redirect_authenticated_user = True


class SignInByLink(auth_views.PasswordResetConfirmView):
    """Opening the link spends nothing, so a mail scanner or a chat preview cannot use it up."""

    template_name = "accounts/link.html"
    form_class = SetPasswordForm
    post_reset_login = True
    post_reset_login_backend = PASSWORD_BACKEND
    success_url = "/"

    def get_user(self, uidb64: str) -> User | None:
        user = super().get_user(uidb64)
        return user if isinstance(user, User) and user.is_active else None

    def form_valid(self, form: Any) -> HttpResponse:
        lift_lock_out(username=form.user.username)
        return super().form_valid(form)


class ChangePassword(SuccessMessageMixin, auth_views.PasswordChangeView):  # type: ignore[type-arg]
    template_name = "accounts/change_password.html"
    form_class = ChangePasswordForm
    success_url = "/"
    success_message = "Your password is changed, and your other devices are signed out."
