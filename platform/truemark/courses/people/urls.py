from django.urls import path

from truemark.courses.people import sections, upload, views

PEOPLE = "c/<slug:course_slug>/people/"

urlpatterns = [
    path(PEOPLE, views.people, name="people"),
    path(f"{PEOPLE}add/", views.add_person, name="add_person"),
    path(f"{PEOPLE}roster/", upload.roster, name="roster"),
    path(f"{PEOPLE}roster/apply/", upload.apply, name="apply_roster"),
    path(f"{PEOPLE}sections/", sections.sections, name="sections"),
    path(f"{PEOPLE}sections/<int:section_id>/", sections.rename, name="rename_section"),
    path(f"{PEOPLE}sections/<int:section_id>/delete/", sections.delete, name="delete_section"),
    path(f"{PEOPLE}<int:user_id>/", views.person, name="person"),
    path(f"{PEOPLE}<int:user_id>/accommodation/", views.accommodate, name="accommodate"),
    path(f"{PEOPLE}<int:user_id>/drop/", views.set_active, {"active": False}, name="drop_person"),
    path(f"{PEOPLE}<int:user_id>/restore/", views.set_active, {"active": True}, name="restore_person"),
]
