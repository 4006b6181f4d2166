from pathlib import Path

from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.static import serve

from central_grading.pages import grading, managing, sync

_STATIC = {"document_root": Path(__file__).parents[1] / "static"}

urlpatterns = [
    path("sync", sync.sync),
    path("static/<str:path>", login_not_required(serve), _STATIC),
    path("sign-in", auth.LoginView.as_view(template_name="sign_in.html"), name="sign-in"),
    path("sign-out", auth.LogoutView.as_view(), name="sign-out"),
    path(
        "password",
        auth.PasswordChangeView.as_view(template_name="password.html", success_url="/"),
        name="password",
    ),
    path("", grading.worklist, name="worklist"),
    path("take", grading.take, name="take"),
    path("cases/<uuid:case_id>", grading.result, name="case"),
    path("cases/<uuid:case_id>/grade", grading.grade, name="grade"),
    path("cases/<uuid:case_id>/<str:kind>/<str:original>", grading.picture, name="picture"),
    path("referrals", managing.referrals, name="referrals"),
    path("people", managing.people, name="people"),
    path("rosters", managing.rosters, name="rosters"),
    path("dashboard", managing.dashboard, name="dashboard"),
    path("audit", managing.audit_trail, name="audit"),
]
