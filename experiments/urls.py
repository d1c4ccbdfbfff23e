from django.urls import path

from experiments import entry

urlpatterns = [
    path("join/<slug:code>/", entry.join, name="join"),
    path("join/<slug:code>/back/", entry.way_back, name="way_back"),
    path("join/<slug:code>/picture/<slug:token>", entry.picture, name="picture"),
]
