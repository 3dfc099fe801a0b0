# SPDX-License-Identifier: GPL-3.0-or-later
"""cuband demo: one stream into a channelizer, a filter and a search at once."""

from __future__ import annotations

import argparse
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

import numpy as np
import pmt
from gnuradio import cuband

from . import arguments
from .running import Job
from .signals import Printer, Timeline


def register(commands: Any) -> None:
    parser = commands.add_parser("demo", help="run all three blocks and measure the rate")
    parser.set_defaults(run=run)
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="by default a generated scene"
    )
    arguments.add_input_options(parser)


def write_scene(folder: Path) -> Path:
    from gnuradio.cuband import scene

    count = 1 << 23
    signals = [
        scene.Signal(0, count, -0.305, 0.009, 25, "fsk"),
        scene.Signal(500_000, 4000, 0.05, 0.8, 15),
        scene.Signal(1_500_000, 300_000, 0.12, 0.004, 20, "ook"),
        scene.Signal(3_000_000, 1_000_000, 0.31, 0.025, 8, "chirp"),
        scene.Signal(5_000_000, 60_000, -0.1, 0.1, 12, "qpsk"),
        scene.Signal(6_000_000, 2_000_000, 0.2, 0.0005, 4),
    ]
    print(f"Scene:  {len(signals)} signals planted in noise, at 20 MS/s around 915 MHz")
    samples = scene.generate(count, signals, np.random.default_rng(1))
    path = folder / "scene_915M_20000k.cs16"
    np.round(samples.view(np.float32) * 500).astype("<i2").tofile(path)
    return path


def make_job(name: str, options: argparse.Namespace, repeat: bool) -> tuple[Job, Any]:
    from gnuradio import blocks

    source = arguments.open_source(name, options, repeat)
    job, shared = Job(source, "demo"), arguments.block_options(source, options)
    channelizer = cuband.channelizer(
        64, select=[0, 8, 20, 44], vector_output=True, **shared
    )
    lowpass = cuband.fft_filter(16, cuband.lowpass(1, 0.025, 0.005), **shared)
    for block in (channelizer, lowpass):
        item_bytes = block.output_signature().sizeof_stream_item(0)
        job.flowgraph.connect(job.add(block), blocks.null_sink(item_bytes))
    return job, job.add(cuband.wideband_search(source.sample_rate(), **shared))


def run(options: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory() as folder:
        name = options.file or str(write_scene(Path(folder)))
        job, search = make_job(name, options, repeat=False)
        print("Device: {device}, {device_name}".format(**search.stats()))
        timeline, printer = Timeline(job.source, name), Printer(False, 10_000)

        def on_detection(message: Any) -> None:
            if (detection := pmt.to_python(message))["final"]:
                printer.add(timeline.signal(detection))

        job.on_message(search, "detections", on_detection)
        job.run()
        printer.flush()
        print(f"Found:  {printer.count} signals")

        job, _ = make_job(name, options, repeat=True)
        threading.Timer(2, job.source.finish).start()
        started = time.perf_counter()
        job.run()
        rate = job.source.samples_played() / (time.perf_counter() - started)
    print(f"Rate:   {rate / 1e6:.0f} MS/s through channelizer, filter and search at once")
    return 0
