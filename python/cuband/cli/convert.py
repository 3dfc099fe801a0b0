# SPDX-License-Identifier: GPL-3.0-or-later
"""cuband channelize and cuband filter: from one recording to others."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from gnuradio import cuband
from numpy.typing import NDArray

from . import arguments, sigmf
from .outputs import Outputs
from .running import Job
from .sigmf import Json
from .signals import Timeline

TAPS_HELP = "a .npy file, or text with one number after another"


def register(commands: Any) -> None:
    parser = commands.add_parser("channelize", help="split a recording into channels")
    parser.set_defaults(run=run_channelize)
    parser.add_argument("file", metavar="FILE", help="- reads a pipe")
    parser.add_argument("folder", type=Path, metavar="DIR", help="for the SigMF files")
    parser.add_argument("--channels", type=arguments.whole, required=True)
    parser.add_argument("--oversample", type=float, default=1)
    parser.add_argument(
        "--select",
        type=channel_list,
        default=[],
        metavar="K,K,...",
        help="all by default",
    )
    parser.add_argument("--taps", type=Path, help=TAPS_HELP)
    arguments.add_input_options(parser)
    arguments.add_force_option(parser)

    parser = commands.add_parser("filter", help="filter and decimate a recording")
    parser.set_defaults(run=run_filter)
    parser.add_argument("file", metavar="FILE", help="- reads a pipe")
    parser.add_argument(
        "output", type=Path, metavar="OUT", help="the SigMF recording's name"
    )
    parser.add_argument("--decimation", type=arguments.whole, default=1)
    design = parser.add_mutually_exclusive_group(required=True)
    design.add_argument("--taps", type=Path, help=TAPS_HELP)
    design.add_argument("--lowpass", type=arguments.hertz, metavar="CUTOFF", help="in Hz")
    parser.add_argument(
        "--transition",
        type=arguments.hertz,
        help="in Hz; a fifth of the cutoff by default",
    )
    arguments.add_input_options(parser)
    arguments.add_force_option(parser)


def channel_list(text: str) -> list[int]:
    return list(dict.fromkeys(map(arguments.whole, text.split(","))))


def run_channelize(options: argparse.Namespace) -> int:
    source, channels = arguments.open_source(options.file, options), options.channels
    block = cuband.channelizer(
        channels,
        arguments.read_taps(options.taps) if options.taps else [],
        options.oversample,
        options.select,
        vector_output=True,
        **arguments.block_options(source, options),
    )
    stem, digits = arguments.stem_of(options.file), len(str(channels - 1))
    offsets = np.fft.fftfreq(channels) * source.sample_rate()
    targets = {
        options.folder / f"{stem}_ch{k:0{digits}}": offsets[k] for k in block.select()
    }
    return convert(source, block, targets, round(channels / options.oversample), options)


def run_filter(options: argparse.Namespace) -> int:
    source = arguments.open_source(options.file, options)
    if options.taps:
        taps = arguments.read_taps(options.taps)
    else:
        transition = (
            options.lowpass / 5 if options.transition is None else options.transition
        )
        taps = cuband.lowpass(source.sample_rate(), options.lowpass, transition)
    block = cuband.fft_filter(
        options.decimation, taps, **arguments.block_options(source, options)
    )
    return convert(source, block, {options.output: 0}, options.decimation, options)


def convert(
    source: Any,
    block: Any,
    targets: dict[Path, float],
    decimation: int,
    options: argparse.Namespace,
) -> int:
    """Save each column of the block's output. `targets` maps names to their offsets."""
    timeline, job = Timeline(source, options.file), Job(source, Path(options.file).name)
    is_real = block.output_signature().sizeof_stream_item(0) == 4
    data_files = [sigmf.pair(name)[0] for name in targets]
    with Outputs(options.force) as outputs:
        outputs.check_free(path for name in targets for path in sigmf.pair(name))

        def save(ports: Sequence[NDArray[Any]]) -> None:
            for path, column in zip(data_files, ports[0].reshape(len(ports[0]), -1).T):
                outputs.append(path, np.ascontiguousarray(column))

        job.on_items(job.add(block), np.float32 if is_real else np.complex64, save)
        job.run()
        if job.interrupted and timeline.info["samples"] is not None:
            raise KeyboardInterrupt
        end = timeline.first + source.samples_played()
        for name, offset in targets.items():
            captures = decimated_captures(timeline, end, decimation, offset)
            datatype = "rf32_le" if is_real else "cf32_le"
            description = sigmf.metadata(datatype, timeline.rate / decimation, captures)
            sigmf.publish(outputs, name, description)
    return 130 if job.interrupted else 0


def decimated_captures(
    timeline: Timeline, end: int, decimation: int, offset: float
) -> list[Json]:
    later = (s - timeline.first for s in timeline.starts if timeline.first < s < end)
    entries = []
    for output in dict.fromkeys([0, *(-(-start // decimation) for start in later)]):
        sample = timeline.first + output * decimation
        capture = timeline.capture_at(sample)
        centre = capture["center_frequency"]
        when = sigmf.time_at(capture, sample, timeline.rate)
        entries.append(
            sigmf.capture_entry(output, None if centre is None else centre + offset, when)
        )
    return entries
