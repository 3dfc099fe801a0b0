# SPDX-License-Identifier: GPL-3.0-or-later
"""The `cuband` program."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence

from . import convert, demo, doctor, scan, soak
from .running import MISTAKES, complain


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="cuband", description="Search, channelize and filter recordings on a GPU."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (scan, convert, doctor, demo, soak):
        module.register(commands)
    options = parser.parse_args(arguments)
    status = 0
    try:
        status = options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:
        status = 1
    except MISTAKES as error:
        if status == 0:  # or the command has said why it failed
            complain(error)
        status = 1
    except KeyboardInterrupt:
        status = 130
    try:
        sys.stdout.flush()
    except OSError:
        # Or Python would fail once more, flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return status
