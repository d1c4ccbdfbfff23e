"""What a Python process costs. Light to import, because a child's peak memory starts from its parent's."""

import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Finished:
    status: int
    output: str
    wall: float
    cpu: float
    megabytes: float


def run_python(*arguments, seconds=900, memory_bytes=None, **popen):
    """The process is killed after `seconds`, and cannot map more than `memory_bytes`."""

    def cap_memory():
        resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, memory_bytes))

    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            stdout=output,
            stderr=output,
            preexec_fn=memory_bytes and cap_memory,
            **popen,
        )
        timer = threading.Timer(seconds, process.kill)
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        timer.cancel()
        output.seek(0)
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Finished(process.returncode, output.read(), wall, usage.ru_utime + usage.ru_stime, megabytes)
