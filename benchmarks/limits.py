"""Shows that input past the limits is refused quickly, under caps on memory and time. Linux only.

python -m benchmarks.limits
"""

import os
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from multiprocessing import get_context
from pathlib import Path

from benchmarks.processes import run_python

MEMORY_BYTES, SECONDS = 2 * 2**30, 10


def commands(environment):
    from benchmarks.limit_inputs import past_the_limits

    # Commands start from a small process, so that their peak memory is their own.
    with ProcessPoolExecutor(1, get_context("spawn")) as starter:
        for name, arguments, words in past_the_limits():
            caps = {"seconds": SECONDS, "memory_bytes": MEMORY_BYTES}
            done = starter.submit(run_python, *arguments, env=environment, **caps).result()
            refused = done.status == 1 and words in done.output and "Traceback" not in done.output
            interface = f"`{arguments[2]}`" if arguments[0] == "-m" else "Python"
            yield name, interface, done.wall, f"{done.megabytes:,.0f}", "" if refused else repr(done)[-500:]


def server(platform):
    from benchmarks.limit_requests import past_the_limits

    with platform.running():
        platform.process.rlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
        for name, interface, send, words in past_the_limits(platform):
            started = time.perf_counter()
            reply = str(send())
            seconds = time.perf_counter() - started
            yield name, interface, seconds, "", "" if words in reply else reply[-500:]


def main():
    from benchmarks.live.platforms import Crowdwise
    from crowdwise.server.with_bots import start_private_django

    os.environ.update(
        OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", PYTHONPATH=str(Path(__file__).parents[1])
    )
    failures = []
    print("| Past the limit | Through | Seconds | Peak MB |\n|---|---|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        platform = Crowdwise(Path(scratch))
        start_private_django(platform.scratch)
        for results in (commands(platform.environment), server(platform)):
            for name, interface, seconds, megabytes, fault in results:
                print(f"| {name} | {interface} | {seconds:.3f} | {megabytes} |", flush=True)
                if fault or seconds > SECONDS:
                    failures.append(f"{name} was not refused as it should be: {fault or 'too slow'}")
    if failures:
        sys.exit("\n".join(failures))
    print(f"\nEach was refused within {SECONDS} s and {MEMORY_BYTES // 2**30} GB of address space.")


if __name__ == "__main__":
    main()
