# SPDX-License-Identifier: GPL-3.0-or-later
"""cuband scan: list the signals in recordings."""

from __future__ import annotations

import argparse
import glob
from pathlib import Path
from typing import Any

import numpy as np
import pmt
from gnuradio import cuband

from . import arguments, sigmf
from .outputs import Outputs
from .running import MISTAKES, Job, complain
from .sigmf import Json
from .signals import Printer, Timeline
from .waterfall import Waterfall

BACKLOG = 10_000


def register(commands: Any) -> None:
    parser = commands.add_parser("scan", help="list the signals in recordings")
    parser.set_defaults(run=run)
    parser.add_argument("files", nargs="+", metavar="FILE", help="- reads a pipe")
    arguments.add_input_options(parser)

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
    if len(options.files) > 1 and (options.annotate or options.plot):
        raise ValueError("--annotate and --plot take one FILE at a time")
    if options.extract and len(set(map(arguments.stem_of, options.files))) < len(
        options.files
    ):
        raise ValueError(
            "--extract names its files after each FILE, and two have one name"
        )
    status = 0
    for name in options.files:
        try:
            with Outputs(options.force) as outputs:
                scan(name, options, outputs)
        except BrokenPipeError:
            raise
        except MISTAKES as error:
            complain(error)
            status = 1
    return status


def scan(name: str, options: argparse.Namespace, outputs: Outputs) -> None:
    source = arguments.open_source(name, options)
    timeline, job = Timeline(source, name), Job(source, Path(name).name)
    annotations = options.annotate and sigmf.pair(options.annotate)[1]
    for path in filter(None, (annotations, options.plot)):
        outputs.draft(path)

    criteria = (
        "false_alarm_rate",
        "min_snr_db",
        "min_bandwidth",
        "min_duration",
        "ignored_ranges",
    )
    settings = {
        key: value for key in criteria if (value := vars(options)[key]) is not None
    }
    if options.plot:
        end = source.end_sample()
        real = not source.output_format().startswith("c")
        waterfall = Waterfall(timeline, end and end - timeline.first, real)
        settings |= waterfall.search_settings()
    search = cuband.wideband_search(
        timeline.rate,
        max_burst_samples=1 << 16,
        **settings,
        **arguments.block_options(source, options),
    )
    job.add(search)

    is_live = timeline.info["samples"] is None
    printer, signals = Printer(options.json, 0 if is_live else BACKLOG), []

    def on_detection(message: Any) -> None:
        detection = pmt.to_python(message)
        if detection["final"]:
            signal = timeline.signal(detection)
            printer.add(signal)
            if annotations or options.plot:
                signals.append(signal)

    job.on_message(search, "detections", on_detection)
    if options.extract:
        job.on_message(
            search, "bursts", Extractor(options.extract, timeline, outputs).add
        )
    if options.plot:
        job.on_items(search, np.float32, waterfall.add)
    job.run()

    printer.flush()
    if not options.json:
        seconds = source.samples_played() / timeline.rate
        print(f"{name}: {printer.count} signals in {seconds:.6g} s")
    if annotations:
        outputs.publish_json(
            annotations, sigmf.annotated(timeline.info, signals, annotations)
        )
    if options.plot:
        waterfall.save(outputs.draft(options.plot), signals)
        outputs.publish(options.plot)
    if job.interrupted:
        raise KeyboardInterrupt
    if search.overloads():
        raise ValueError(f"{name}: too many signals at once; the weakest are not listed")


class Extractor:
    """Saves each signal as FOLDER/STEM_ID.sigmf-data and -meta."""

    def __init__(self, folder: Path, timeline: Timeline, outputs: Outputs) -> None:
        self.folder, self.timeline, self.outputs = folder, timeline, outputs
        self.stem = arguments.stem_of(timeline.name)
        self._unfinished: dict[int, Json] = {}
        folder.mkdir(parents=True, exist_ok=True)
        outputs.check_free(folder.glob(f"{glob.escape(self.stem)}_{'[0-9]' * 6}.sigmf-*"))

    def add(self, pdu: Any) -> None:
        piece = pmt.to_python(pmt.car(pdu))
        name = self.folder / f"{self.stem}_{piece['id']:06}"
        samples = np.array(pmt.c32vector_elements(pmt.cdr(pdu)), np.complex64)
        self.outputs.append(sigmf.pair(name)[0], samples)
        if piece["piece"] == 0:
            self._unfinished[piece["id"]] = self._describe(piece)
        if piece["final"]:
            sigmf.publish(self.outputs, name, self._unfinished.pop(piece["id"]))

    def _describe(self, piece: Json) -> Json:
        timeline = self.timeline
        start = timeline.first + piece["start_sample"]
        capture = timeline.capture_at(start)
        is_tuned = capture["center_frequency"] is not None
        frequency = piece["center_frequency"] if is_tuned else None
        entry = sigmf.capture_entry(
            0, frequency, sigmf.time_at(capture, start, timeline.rate)
        )
        description = sigmf.metadata("cf32_le", piece["sample_rate"], [entry])
        description["global"] |= {
            "core:extensions": [sigmf.EXTENSION],
            "cuband:source": Path(timeline.name).name,
            "cuband:source_start": start,
            "cuband:offset_hz": piece["center_frequency"]
            - (capture["center_frequency"] or 0),
        }
        return description
