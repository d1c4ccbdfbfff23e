from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from crowdwise import first_account
from crowdwise.health import healthz, metrics

admin.autodiscover()

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("healthz", healthz),
    path("metrics", metrics),
    path("welcome/<str:token>/", first_account.create, name="first_account"),
    path("admin/", admin.site.urls),
    path("", include("experiments.urls")),
]
