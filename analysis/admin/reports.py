from typing import Any

from experiments.models import Job

REPORT, BUNDLE, FIGURES = "report.html", "bundle.zip", "figures.zip"


def report_context(job: Job | None) -> dict[str, Any]:
    """For admin/reports/report.html: a job's progress, or its report and files."""
    done = job is not None and job.status == Job.Status.DONE and job.out.is_dir()
    names = sorted(path.name for path in job.out.iterdir() if path.is_file()) if job and done else []
    return {
        "job": job,
        "report": REPORT in names,
        "bundle": BUNDLE in names,
        "figures": FIGURES in names,
        "tables": [name for name in names if name not in (REPORT, BUNDLE, FIGURES)],
    }
