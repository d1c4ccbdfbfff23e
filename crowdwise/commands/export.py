from pathlib import Path

import click


@click.command()
@click.argument("session")
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="Folder to write."
)
def command(session: str, out: Path) -> None:
    """Write the dataset of SESSION, the number that `launch` printed. It may still be running."""
    from tqdm import tqdm

    from crowdwise.named_session import named_session

    found = named_session(session)
    from experiments.export.dataset import export_session

    with tqdm(total=100, delay=1, leave=False, bar_format="{l_bar}{bar}| {elapsed}") as bar:

        def report(fraction: float, label: str) -> None:
            bar.set_description(label, refresh=False)
            bar.update(max(0, round(100 * fraction) - bar.n))

        export_session(found, out, report)
    click.echo(f"Session {found.pk} is in {out}")
