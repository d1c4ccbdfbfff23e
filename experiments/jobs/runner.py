"""A job's own process."""

import contextlib
import logging
import os
import shutil
import tempfile
import threading
import time
from functools import partial

from django.db import Error, connection
from django.utils.module_loading import import_string

from experiments.jobs.files import named_lock, write_progress
from experiments.models import Job
from surveys.errors import InputError

WATCH_SECONDS = 1

logger = logging.getLogger(__name__)


def run_job(pk: int, attempt: int) -> None:
    """Holds the job's lock throughout, which is how the server knows that it is alive."""
    mine = Job.objects.filter(pk=pk, attempts=attempt)
    with named_lock(pk) as lock:
        mine.filter(status=Job.Status.STARTING).update(status=Job.Status.RUNNING)
        job = mine.filter(status=Job.Status.RUNNING).first()
        if job is None:
            return
        threading.Thread(target=_stop_when_forgotten, args=(job,), daemon=True).start()
        error = _attempt(job)
        if not mine.update(status=Job.Status.FAILED if error else Job.Status.DONE, error=error):
            shutil.rmtree(job.folder, ignore_errors=True)
    with contextlib.suppress(OSError):
        os.unlink(lock.lock_file)


def _attempt(job: Job) -> str:
    """Returns what went wrong, if anything did."""
    scratch = job.folder / "scratch"
    try:
        shutil.rmtree(job.folder, ignore_errors=True)
        job.out.mkdir(parents=True)
        scratch.mkdir()
        tempfile.tempdir = str(scratch)  # so that erasure reaches even what a killed job leaves behind
        import_string(job.task)(job, partial(write_progress, job))
    except InputError as error:
        return str(error)
    except Exception:
        logger.exception("Job %s (%s) failed", job.pk, job.task)
        return f"Something went wrong on the server. Its log has the details, under “Job {job.pk}”."
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return ""


def _stop_when_forgotten(job: Job) -> None:
    while True:
        time.sleep(WATCH_SECONDS)
        try:
            if not Job.objects.filter(pk=job.pk).exists():
                shutil.rmtree(job.folder, ignore_errors=True)
                os._exit(0)
        except Error:
            connection.close()
