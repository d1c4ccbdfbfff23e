#!/usr/bin/env python
"""Runs Crowdwise's commands, and Django's own for any other name."""

import sys

import click

from crowdwise.cli import main

if __name__ == "__main__":
    arguments = sys.argv[1:]
    ours = (
        not arguments
        or arguments[0].startswith("-")
        or arguments[0] in main.list_commands(click.Context(main))
    )
    if arguments[:1] == ["check"] and (len(arguments) == 1 or "--deploy" in arguments):
        ours = False  # ours checks a study, and Django's the installation
    main(arguments if ours else ["manage", *arguments], prog_name="manage.py")
