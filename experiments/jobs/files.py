"""What jobs leave on the disk."""

import contextlib
import json
import shutil
import zipfile
from collections.abc import Iterable
from pathlib import Path

from django.conf import settings
from filelock import BaseFileLock, FileLock

from experiments.models import Job, Session, Upload
from experiments.models.jobs import folder_of


def forget_files(subject: Session | Upload) -> None:
    """Delete every dataset, report and upload kept for `subject`. A running job stops and cleans up too."""
    subject.jobs.all().delete()
    shutil.rmtree(folder_of(subject), ignore_errors=True)


def forget_jobs(jobs: Iterable[Job]) -> None:
    for job in jobs:
        folder = job.folder
        job.delete()
        shutil.rmtree(folder, ignore_errors=True)


def named_lock(name: object) -> BaseFileLock:
    """The system frees a lock when its holder dies, however it dies."""
    return FileLock(settings.CROWDWISE_HOME / "locks" / f"jobs-{name}")


def write_progress(job: Job, share: float, doing: str) -> None:
    """To a file, because a low-priority process should not queue for the database's write lock."""
    with contextlib.suppress(OSError):
        draft = job.folder / "progress.draft"
        draft.write_text(json.dumps({"share": share, "doing": doing}))
        draft.replace(job.folder / "progress.json")


def read_progress(job: Job) -> dict[str, object]:
    try:
        return json.loads((job.folder / "progress.json").read_text())
    except OSError:
        return {
            "share": 0,
            "doing": "Waiting for its turn" if job.status == Job.Status.QUEUED else "Starting",
        }


def zip_folder(folder: Path, archive: Path) -> None:
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for path in sorted(folder.rglob("*")):
            if path.is_file():
                packed.write(path, path.relative_to(folder))
