"""The `countersign` command. Each command imports what it needs when it runs, so `--help` is instant."""

import gc

import typer

from agent_core.errors import CountersignError
from bots.cli import audit, database, doctor, inspecting, operating, serving, starting


def application() -> typer.Typer:
    app = typer.Typer(
        help="An agent for Slack and Discord that waits for the right signatures before anything irreversible.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,  # its tracebacks would show local variables, secrets among them
    )
    for commands in (starting, serving, doctor, inspecting, operating, audit, database):
        commands.add_to(app)
    return app


def main() -> None:
    gc.set_threshold(50_000)  # at 700, imports and crowds of turns are walked again and again
    try:
        application()(prog_name="countersign")
    except CountersignError as error:
        typer.echo(str(error), err=True)
        raise SystemExit(1) from None
