"""What the job processes run: the same functions as the commands."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from analysis.admin.mapping_form import in_the_forms_words
from analysis.admin.reports import FIGURES
from experiments.jobs.files import zip_folder
from experiments.jobs.queue import Progress
from experiments.jobs.shelf import shelf
from experiments.models import Job
from surveys.errors import InputError

EXPORT_SHARE = 0.2
COLUMNS = "columns.json"
MAX_COLUMNS = 1_000
PREVIEW_ROWS, PREVIEW_COLUMNS = 4, 60


def session_results(job: Job, progress: Progress) -> None:
    with _exported(job, progress) as dataset:
        from analysis.reports.results import analyze

        analyze(dataset, job.out, progress=_after_export(progress))
    _pack_figures(job)


def session_quality(job: Job, progress: Progress) -> None:
    with _exported(job, progress) as dataset:
        from analysis.reports.quality import session

        session.session_quality(dataset, job.out, progress=_after_export(progress))
    _pack_figures(job)


def read_columns(job: Job, progress: Progress) -> None:
    """What the page for matching columns needs to know of an uploaded table."""
    from analysis.opinion.mapping import guess_mapping
    from analysis.opinion.sources import read_answers

    progress(0, "Reading the table")
    table = read_answers(_files(job)["answers"])
    if len(table.columns) > MAX_COLUMNS:
        raise InputError(f"The table has over {MAX_COLUMNS:,} columns. Use “crowdwise analyze” for it.")
    corner = table.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS].fillna("")
    found = {
        "columns": list(table.columns),
        "count": len(table),
        "heads": list(corner.columns),
        "rows": corner.to_numpy().tolist(),
        "guess": guess_mapping(table.columns),
    }
    (job.out / COLUMNS).write_bytes(msgspec.json.encode(found))


def upload_results(job: Job, progress: Progress) -> None:
    from analysis.reports.results import Mapping, analyze

    files, mapping = _files(job), msgspec.convert(job.options, Mapping)
    try:
        analyze(files["answers"], job.out, mapping=mapping, edges=files.get("edges"), progress=progress)
    except InputError as error:
        raise InputError(in_the_forms_words(str(error))) from None
    _pack_figures(job)


def infer(job: Job, progress: Progress) -> None:
    from analysis.reports.quality.decisions import infer_report

    _claims_report(infer_report, job, progress)


def newcomers(job: Job, progress: Progress) -> None:
    from analysis.reports.quality.newcomers import newcomers_report

    _claims_report(newcomers_report, job, progress)


def demographics(job: Job, progress: Progress) -> None:
    from analysis.reports.quality.demographics import demographics_report

    _claims_report(demographics_report, job, progress)


def audience(job: Job, progress: Progress) -> None:
    from analysis.reports.quality.audience import audience_report

    _claims_report(audience_report, job, progress)


def _claims_report(report: Callable[..., Path], job: Job, progress: Progress) -> None:
    """An upload form's fields are named after the report's own parameters."""
    report(out=job.out, progress=progress, **_files(job), **job.options)
    _pack_figures(job)


def _files(job: Job) -> dict[str, Path]:
    assert job.upload is not None
    return {role: shelf.on_disk(path) for role, path in job.upload.paths.items()}


@contextmanager
def _exported(job: Job, progress: Progress) -> Iterator[Path]:
    from experiments.export.dataset import export_session

    assert job.session is not None
    with tempfile.TemporaryDirectory() as folder:
        export_session(job.session, Path(folder), lambda share, _: progress(EXPORT_SHARE * share, "Reading"))
        yield Path(folder)


def _after_export(progress: Progress) -> Progress:
    return lambda share, doing: progress(EXPORT_SHARE + (1 - EXPORT_SHARE) * share, doing)


def _pack_figures(job: Job) -> None:
    if any((job.out / "figures").glob("*")):
        zip_folder(job.out / "figures", job.out / FIGURES)
