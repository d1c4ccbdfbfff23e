"""Where a session stands, in a word."""

from typing import NamedTuple

from experiments.engine.records import Progress


class Status(NamedTuple):
    label: str
    tone: str  # a class of `.badge`


def status_of(progress: Progress) -> Status:
    return Status("Open", "live") if progress.ended_at is None else Status("Finished", "good")
