from typing import Any

from experiments.jobs.shelf import shelf
from experiments.models import Job

REPORT, BUNDLE, FIGURES = "report.html", "bundle.zip", "figures.zip"


def report_context(job: Job | None) -> dict[str, Any]:
    """For admin/reports/report.html: a job's progress, or its report and files."""
    names = shelf.names(job.out) if job and job.status == Job.Status.DONE else []
    return {
        "job": job,
        "report": REPORT in names,
        "bundle": BUNDLE in names,
        "figures": FIGURES in names,
        "tables": [name for name in names if name not in (REPORT, BUNDLE, FIGURES)],
    }
