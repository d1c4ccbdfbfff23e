from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from experiments.jobs.runner import run_job


class Command(BaseCommand):
    help = "Run one background job. The server does this by itself."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("job", type=int)
        parser.add_argument("attempt", type=int)

    def handle(self, *args: Any, **options: Any) -> None:
        run_job(options["job"], options["attempt"])
