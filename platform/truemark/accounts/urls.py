from django.contrib.auth.views import LogoutView
from django.urls import path

from truemark.accounts import views

app_name = "accounts"
urlpatterns = [
    path("sign-in/", views.SignIn.as_view(), name="login"),
    path("sign-in/<uidb64>/<token>/", views.SignInByLink.as_view(), name="link"),
    path("sign-out/", LogoutView.as_view(), name="logout"),
    path("profile/", views.profile, name="profile"),
    path("password/", views.ChangePassword.as_view(), name="change_password"),
]
