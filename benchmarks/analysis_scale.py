"""Time and memory of the `analyze` command: python -m benchmarks.analysis_scale [--answers N]

The floor is a process that only imports pandas and reads the same files.
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import run_python

FLOOR = "import sys, pandas; [pandas.read_csv(f'{sys.argv[1]}/{name}.csv') for name in ('answers', 'edges')]"


def shapes(answers):
    return {
        "groups of 125, 3 questions": {"people": 125, "groups": answers // 1500},
        "groups of 12, 20 questions": {"people": 12, "groups": answers // 960, "questions": 20},
        "one group, 3 questions": {"people": answers // 12},
    }


def write(folder, shape):
    from benchmarks.planted_sessions import plant

    planted = plant(0, **shape)
    planted.answers.assign(arm=planted.answers["group"] % 2).to_csv(folder / "answers.csv", index=False)
    planted.edges.to_csv(folder / "edges.csv", index=False)
    return len(planted.answers)


def run(*arguments):
    """Seconds, CPU seconds and peak megabytes."""
    done = run_python(*arguments)
    if done.status:
        sys.exit(done.output)
    return done.wall, done.cpu, done.megabytes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=1_000_000)
    for name, shape in shapes(parser.parse_args().answers).items():
        # Planted in another process, because a child's peak memory starts from its parent's.
        with TemporaryDirectory() as folder, ProcessPoolExecutor(1) as pool:
            rows = pool.submit(write, Path(folder), shape).result()
            floor = run("-c", FLOOR, folder)[1]
            seconds, cpu, memory = run("-m", "crowdwise", "analyze", folder, "--out", f"{folder}/out")
        print(
            f"{name}: {rows:,} answers, {seconds:.1f} s, {cpu:.1f} s of CPU ({cpu / floor:.0f} floors), "
            f"{memory:,.0f} MB"
        )


if __name__ == "__main__":
    main()
