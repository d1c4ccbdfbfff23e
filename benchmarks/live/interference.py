"""What an export, an analysis and an open console cost the participants of the same session."""

import asyncio
import gc
import multiprocessing
import tempfile
from multiprocessing.synchronize import Event
from pathlib import Path
from statistics import median, quantiles

import click

from benchmarks.live.platforms import Crowdwise
from benchmarks.live.players import check_views, join_all, leave, play_round
from benchmarks.live.researcher import Researcher
from experiments.bots.crowd import http_client
from experiments.file_limit import raise_file_limit

ROUNDS = 4


def keep_busy(researcher: Researcher, session: int, stop: Event) -> None:
    """Poll the console as its page does, and start the export and the analysis again whenever they end."""
    base = f"/admin/experiments/session/{session}"
    jobs = {tab: researcher.start_job(f"{base}/{tab}/") for tab in ("data", "results")}
    while not stop.wait(1):
        researcher.get(f"{base}/console/state/")
        for tab, job in jobs.items():
            if researcher.is_finished(job):
                jobs[tab] = researcher.start_job(f"{base}/{tab}/")
    for job in jobs.values():
        researcher.wait_for(job)


async def p99_ms(platform: Crowdwise, size: int, spread: float, researcher: Researcher | None) -> float:
    processes = multiprocessing.get_context(
        "fork"
    )  # apart from the load generator, whose clock must not stall
    stop = processes.Event()
    async with http_client() as http:
        await platform.open_session(http, size)
        busy = processes.Process(target=keep_busy, args=(researcher, platform.session, stop))
        players = await join_all(size, lambda: platform.join(http))
        await play_round(players, 0)  # gives the analysis something to read
        if researcher:
            busy.start()
        await asyncio.sleep(2)
        for step in range(1, ROUNDS):
            await play_round(players, step, spread)
        stop.set()
        if researcher:
            busy.join()
            if busy.exitcode:
                raise SystemExit("The researcher's requests failed.")
        await leave(players)
    check_views(players, platform.graph(), range(1, ROUNDS))
    waits = [player.saved_at[step] - player.sent_at[step] for player in players for step in range(1, ROUNDS)]
    return 1000 * quantiles(waits, n=100)[-1]


@click.command()
@click.option("--size", default=2_000)
@click.option("--runs", default=3)
def main(size: int, runs: int) -> None:
    raise_file_limit()
    gc.set_threshold(500_000)
    with tempfile.TemporaryDirectory(prefix=".bench-", dir=".") as scratch:
        platform = Crowdwise(Path(scratch).resolve())
        with platform.running():
            researcher = Researcher(platform)
            researcher.client.headers["Connection"] = "close"  # forked processes must not share a socket
            for name, spread in (("all at once", 0), ("spread over 5 s", 5)):
                pairs = [
                    [asyncio.run(p99_ms(platform, size, spread, who)) for who in (None, researcher)]
                    for _ in range(runs)
                ]
                alone, watched = (median(column) for column in zip(*pairs, strict=True))
                figures = f"{alone:.1f} ms alone, {watched:.1f} ms while busy, ratio {watched / alone:.2f}"
                click.echo(f"{size} people, {name}: acknowledgement p99 {figures}")


if __name__ == "__main__":
    main()
