# SPDX-License-Identifier: GPL-3.0-or-later
"""cuband scan: list the signals in recordings."""

from __future__ import annotations

import argparse
import collections
import functools
import io
import sys
from pathlib import Path
from typing import Any

import numpy as np

from . import arguments, folders, searching, sigmf
from .folders import Input
from .outputs import Outputs
from .running import Job, complain
from .sigmf import Json
from .signals import Printer, Timeline
from .waterfall import Waterfall

BACKLOG = 10_000


def register(commands: Any) -> None:
    parser = commands.add_parser("scan", help="list the signals in recordings")
    parser.set_defaults(run=run)
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="a recording, a folder, or - for a pipe"
    )
    arguments.add_input_options(parser, "auto (all GPUs), cpu, or cuda:N,cuda:N,...")
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="spread the files over this Dask cluster"
    )

    group = parser.add_argument_group("what counts")
    group.add_argument(
        "--false-alarm-rate", type=float, help="per sample; 1e-9 by default"
    )
    group.add_argument("--min-snr", type=float, dest="min_snr_db", help="in dB")
    group.add_argument("--min-bandwidth", type=arguments.hertz, help="in Hz")
    group.add_argument("--min-duration", type=float, help="in seconds")
    group.add_argument(
        "--ignore",
        type=frequency_range,
        action="append",
        dest="ignored_ranges",
        metavar="LOW:HIGH",
        help="leave out signals centred here, in absolute Hz",
    )

    group = parser.add_argument_group("method; each is chosen from the rate unless given")
    group.add_argument("--resolution", type=arguments.hertz, help="the finest, in Hz")
    group.add_argument(
        "--integration", type=float, help="the longest sum for faint signals, in seconds"
    )
    group.add_argument(
        "--noise-floor", type=float, help="the noise in the whole band, in dBFS"
    )
    group.add_argument(
        "--join-gap", type=float, help="the longest pause in one signal, in seconds"
    )
    group.add_argument(
        "--report-interval",
        type=float,
        help="between the lines of a signal that lasts, in seconds; for a pipe",
    )

    group = parser.add_argument_group("output")
    group.add_argument("--json", action="store_true", help="one object a line")
    group.add_argument(
        "--annotate", type=Path, metavar="OUT", help="SigMF metadata to write"
    )
    group.add_argument(
        "--extract", type=Path, metavar="DIR", help="save each signal as SigMF"
    )
    group.add_argument("--plot", type=Path, metavar="PNG", help="a waterfall with boxes")
    arguments.add_force_option(parser)


def frequency_range(text: str) -> tuple[float, float]:
    low, colon, high = text.partition(":")
    if not colon:
        raise argparse.ArgumentTypeError(f"{text!r} is not a range such as 433.9M:434M")
    return arguments.hertz(low), arguments.hertz(high)


def run(options: argparse.Namespace) -> int:
    """A file that fails is reported, and the others are still scanned."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="surrogateescape")  # file names need not be UTF-8
    inputs, faults = folders.expand(options)
    check_outputs(inputs, options)
    for fault in faults:
        complain(fault)

    has_pipe = any(each.is_pipe for each in inputs)
    if has_pipe and options.scheduler:
        raise ValueError("--scheduler takes files and folders; its workers have no pipe")
    if options.scheduler or (len(inputs) > 1 and not has_pipe):
        from .batch import Batch  # a lone file's scan is short enough to feel the import

        failures = Batch(options).run(inputs)
    else:
        scans = (functools.partial(scan_alone, each, options) for each in inputs)
        failures = sum(not searching.succeeds(each) for each in scans)
    return 1 if failures or faults else 0


def check_outputs(inputs: list[Input], options: argparse.Namespace) -> None:
    if (len(inputs) > 1 or options.scheduler) and (options.annotate or options.plot):
        raise ValueError("--annotate and --plot take one FILE at a time, on this machine")
    stems = collections.Counter(each.output_stem for each in inputs)
    if options.extract and len(stems) < len(inputs):
        raise ValueError(
            "--extract names its files after each FILE, and two have the name "
            f"{stems.most_common(1)[0][0]}"
        )


def scan_alone(given: Input, options: argparse.Namespace) -> None:
    own = arguments.changed(
        options,
        device=options.device.partition(",")[0],
        extract=options.extract and options.extract / given.subfolder,
    )
    with Outputs(options.force) as outputs:
        scan(given.name, own, outputs)


def scan(name: str, options: argparse.Namespace, outputs: Outputs) -> None:
    """Print the signals as they are found."""
    source = arguments.open_source(name, options)
    timeline, job = Timeline(source, name), Job(source, Path(name).name)
    annotations = options.annotate and sigmf.pair(options.annotate)[1]
    for path in filter(None, (annotations, options.plot)):
        outputs.draft(path)

    is_live = timeline.info["samples"] is None
    printer, signals = Printer(options.json, 0 if is_live else BACKLOG), []

    def on_signal(signal: Json) -> None:
        printer.add(signal)
        if signal["final"] and (annotations or options.plot):
            signals.append(signal)

    settings = {}
    if options.plot:
        end = source.end_sample()
        real = not source.output_format().startswith("c")
        waterfall = Waterfall(timeline, end and end - timeline.first, real)
        settings = waterfall.search_settings()
    search = searching.add_search(job, timeline, options, outputs, on_signal, **settings)
    if options.plot:
        job.on_items(search, np.float32, waterfall.add)
    job.run()

    printer.finish(name, source.samples_played() / timeline.rate)
    if annotations:
        outputs.publish_json(
            annotations, sigmf.annotated(timeline.info, signals, annotations)
        )
    if options.plot:
        waterfall.save(outputs.draft(options.plot), signals)
        outputs.publish(options.plot)
    if job.interrupted:
        raise KeyboardInterrupt
    searching.check_overloads(name, search.overloads())
