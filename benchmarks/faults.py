"""Kill the server at least 100 times in running sessions, and check every answer and exposure afterwards.

python -m benchmarks.faults [--kills N] [--seed S]

Three things run side by side: one process on SQLite, two workers on PostgreSQL and Redis, and ten silent
minutes in a lobby behind a proxy that closes idle sockets after 55 seconds.
"""

import argparse
import json
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from random import Random
from statistics import median

from tests.faults.checker import Shape, find_problems
from tests.faults.faults import PAST_THE_DEADLINE, Faults
from tests.faults.play import Play
from tests.faults.silent_lobby import wait_in_silence
from tests.support.installations import Installation
from tests.support.services import Postgres, Redis

SHAPE = Shape(rounds=24, people=30, group_size=10, neighbours=5)
ROUNDS_FOR_A_FAULT = 5  # no fault begins closer to a session's end
TIMED_KILLS = ["kill_at_a_random_moment", "kill_on_an_acknowledgement"]
KILLS = [*TIMED_KILLS, "kill_a_worker"]
ON_SQLITE = TIMED_KILLS * 5 + ["fill_the_disk", "lock_sqlite", "restart_gracefully"]
ON_POSTGRES = KILLS * 3 + ["crash_postgres", "crash_postgres", "freeze_postgres", "restart_redis"]


def strike(faults, name):
    """One outage in five lasts longer than a round."""
    if name in ("kill_a_worker", "restart_gracefully"):
        getattr(faults, name)()
    else:
        brief = 0 if name in TIMED_KILLS else faults.random.uniform(2, 4)
        getattr(faults, name)(PAST_THE_DEADLINE if faults.random.random() < 0.2 else brief)


def torment(installation, workers, menu, kills, random, **services):
    struck, totals, problems, recoveries = Counter(), Counter(), [], []
    with installation.server("--workers", str(workers)) as server:
        while sum(struck[name] for name in KILLS) < kills:
            seed = random.randrange(10**6)
            with Play(installation, server.url, SHAPE, seed) as play:
                faults = Faults(server, play, random=random, **services)
                play.go_on()
                while play.answers_left > ROUNDS_FOR_A_FAULT * SHAPE.people:
                    strike(faults, name := random.choice(menu))
                    struck[name] += 1
                    if play.answers_left > SHAPE.people:
                        mended_at = time.monotonic()
                        play.go_on()
                        recoveries.append(time.monotonic() - mended_at)
                        play.go_on(random.randrange(min(SHAPE.people, play.answers_left // 2)))
                evidence = play.evidence()
            problems += [f"session {play.session}: {found}" for found in find_problems(evidence).items()]
            totals.update(
                sessions=1, answers=len(play.acknowledged), exposures=len(evidence.tables["exposures"])
            )
            print(f"{workers} worker(s): {struck.total()} faults, {len(problems)} problems", file=sys.stderr)
    waits = {"median": round(median(recoveries), 2), "longest": round(max(recoveries), 2)}
    return {"faults": struck, **totals, "seconds_to_next_answer": waits, "problems": problems}


def on_sqlite(folder, kills, seed):
    return torment(Installation(folder), 1, ON_SQLITE, kills, Random(f"{seed} sqlite"))


def on_postgres(folder, kills, seed):
    with Postgres() as postgres, Redis() as redis:
        installation = Installation(folder, **postgres.environment, **redis.environment)
        random = Random(f"{seed} postgres")
        return torment(installation, 2, ON_POSTGRES, kills, random, postgres=postgres, redis=redis)


def in_the_lobby(folder, seconds):
    installation = Installation(folder)
    with installation.server() as server:
        wait_in_silence(installation, server, idle_seconds=55, seconds=seconds)
    return {"seconds": seconds, "problems": []}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="crowdwise-faults-") as folder, ThreadPoolExecutor() as pool:
        parts = {
            "sqlite": pool.submit(on_sqlite, folder, 0.6 * options.kills, options.seed),
            "postgres": pool.submit(on_postgres, folder, 0.4 * options.kills, options.seed),
            "silent_lobby": pool.submit(in_the_lobby, folder, 600),
        }
        results = {
            name: {"problems": [repr(part.exception())]} if part.exception() else part.result()
            for name, part in parts.items()
        }
    print(json.dumps(results, indent=2))
    return any(result["problems"] for result in results.values())


if __name__ == "__main__":
    sys.exit(main())
