"""What the job processes run: the same functions as the commands."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from analysis.admin.reports import FIGURES
from experiments.export.dataset import export_session
from experiments.jobs.files import zip_folder
from experiments.jobs.queue import Progress
from experiments.models import Job

EXPORT_SHARE = 0.2


def session_results(job: Job, progress: Progress) -> None:
    with _exported(job, progress) as dataset:
        from analysis.reports.results import analyze

        analyze(dataset, job.out, progress=_after_export(progress))
    _pack_figures(job)


@contextmanager
def _exported(job: Job, progress: Progress) -> Iterator[Path]:
    assert job.session is not None
    with tempfile.TemporaryDirectory() as folder:
        export_session(job.session, Path(folder), lambda share, _: progress(EXPORT_SHARE * share, "Reading"))
        yield Path(folder)


def _after_export(progress: Progress) -> Progress:
    return lambda share, doing: progress(EXPORT_SHARE + (1 - EXPORT_SHARE) * share, doing)


def _pack_figures(job: Job) -> None:
    if any((job.out / "figures").glob("*")):
        zip_folder(job.out / "figures", job.out / FIGURES)
