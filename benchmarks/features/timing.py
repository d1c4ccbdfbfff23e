"""A feature to measure, and the stopwatch."""

import time
from collections.abc import Callable
from dataclasses import dataclass

ENOUGH_SECONDS = 0.2  # another process's CPU time is counted in hundredths of a second


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    first: float | None = None  # where a run is repeated: the wall time of the first, with cold caches
    megabytes: float | None = None


@dataclass(frozen=True)
class Feature:
    interface: str
    name: str
    size: str  # the usual one; empty if it has none
    measure: Callable[[], Cost]  # raises if the feature did not work


def once(action, cpu_clock):
    cpu, started = cpu_clock(), time.perf_counter()
    action()
    wall = time.perf_counter() - started
    return Cost(wall, cpu_clock() - cpu)


def repeatedly(action, cpu_clock):
    """The mean of the runs after the first."""
    first = once(action, cpu_clock).wall
    runs, cpu, started = 0, cpu_clock(), time.perf_counter()
    while (wall := time.perf_counter() - started) < ENOUGH_SECONDS or not runs:
        action()
        runs += 1
    return Cost(wall / runs, (cpu_clock() - cpu) / runs, first)
