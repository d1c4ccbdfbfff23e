import click


@click.command()
@click.option("--host", default="127.0.0.1", help="Address to listen on.")
@click.option("--port", default=8000, type=click.IntRange(0, 65535))
def command(host: str, port: int) -> None:
    """Migrate the database and serve."""
    from crowdwise.startup import start_django

    start_django()
    from crowdwise.asgi import application
    from crowdwise.server.worker import listen, run_daphne
    from experiments.live.hub import hub

    listener = listen(host, port)
    click.echo(f"Serving on http://{host}:{listener.getsockname()[1]}/", err=True)
    run_daphne(application, listener, hub.start)
