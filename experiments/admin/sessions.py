from django.contrib import admin
from django.urls import URLPattern

from experiments.admin.pages import session_urls
from experiments.models import Session


@admin.register(Session)
class SessionAdmin(admin.ModelAdmin):
    def get_urls(self) -> list[URLPattern]:
        return [*session_urls(), *super().get_urls()]
