from django.db import Error
from django.http import HttpRequest, HttpResponse

from experiments.models import Session


def healthz(request: HttpRequest) -> HttpResponse:
    """Ready means that the database answers. Redis is only a doorbell, so its absence does not count."""
    try:
        Session.objects.exists()
    except Error:
        return HttpResponse("database unavailable\n", "text/plain", status=503)
    return HttpResponse("ok\n", "text/plain")
