# SPDX-License-Identifier: GPL-3.0-or-later
"""cuband soak: does this machine keep up with a radio, and stay right?"""

from __future__ import annotations

import argparse
import math
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pmt
from gnuradio import cuband
from numpy.typing import NDArray

from . import arguments
from .running import Job

# No size divides 2^32, so an index that wraps there spoils the output.
PERIOD = 15 << 16
CHANNELS, SELECT = 960, [0, 1, 100, 211, 479, 480, 777, 959]
DECIMATION = 48
MARK = PERIOD // 8
BURST_START, BURST_LENGTH = 40_000, 20_000
FORMATS = {"cf32": ("f4", 1, 1), "cs16": ("i2", 2000, 32768), "cs8": ("i1", 12, 128)}
"""The type of each part, the noise's amplitude in it, and full scale."""
MOST_GROWTH_MIB = 16


def register(commands: Any) -> None:
    parser = commands.add_parser(
        "soak", help="feed three blocks at a radio's pace, and check all that they give"
    )
    parser.set_defaults(run=run)
    parser.add_argument(
        "--rate", type=arguments.hertz, default=300e6, help="300M by default"
    )
    parser.add_argument("--format", choices=FORMATS, default="cf32")
    parser.add_argument("--duration", type=float, default=300, help="300 s by default")
    parser.add_argument(
        "--buffer", type=float, default=0.05, help="the radio's own; 0.05 s by default"
    )
    parser.add_argument("--device", default="auto", help="auto, cuda, cuda:N or cpu")


class Stream:
    """Noise that repeats, with a burst in some periods."""

    def __init__(self, input_format: str, rate: float) -> None:
        from gnuradio.cuband import scene

        # About 100 bursts a second.
        self.interval = PERIOD * max(3, round(rate / 100 / PERIOD))
        burst = scene.Signal(BURST_START, BURST_LENGTH, 0.22, 0.02, 20)
        part, amplitude, full_scale = FORMATS[input_format]
        self.item_bytes = 2 * np.dtype(part).itemsize
        self.packed = [
            scene.generate(PERIOD, signals, np.random.default_rng(1)).view(np.float32)
            for signals in ([], [burst])
        ]
        self.packed = [(parts * amplitude).astype(part) for parts in self.packed]
        self.spectra = [
            np.fft.fft((parts.astype(float) / full_scale).view(complex))
            for parts in self.packed
        ]

    def pattern(self, plain: NDArray[Any], marked: NDArray[Any], decimation: int) -> Any:
        """From a period without the burst and one with it."""
        plain, marked = (a.reshape(PERIOD // decimation, -1) for a in (plain, marked))
        mark = marked[: MARK // decimation].tobytes()
        interval = self.interval // decimation
        return cuband.soak.pattern(plain[0].nbytes, plain.tobytes(), mark, interval)

    def source(self, rate: float, buffer_seconds: float) -> Any:
        plain, marked = self.packed
        source = cuband.soak.paced_source(self.pattern(plain, marked, 1), rate)
        periods = max(4, math.ceil(rate * buffer_seconds / PERIOD))
        # Each lap must differ from the last, or stale samples would pass for new ones.
        periods += periods * PERIOD % self.interval == 0
        source.set_min_output_buffer(0, periods * PERIOD)
        return source

    def checker(
        self, decimation: int, definition: Callable[[NDArray[Any]], NDArray[Any]]
    ) -> Any:
        """`definition` takes a period's spectrum to its output, in float64."""
        plain, marked = (definition(s).astype(np.complex64) for s in self.spectra)
        expected = self.pattern(plain, marked, decimation)
        # The stream has a past of zeros, and a period does not.
        first = BURST_START // decimation
        return cuband.soak.checker(expected, 1e-5 * np.abs(marked).max(), first)


def channelized(spectrum: NDArray[Any], response: NDArray[Any]) -> NDArray[Any]:
    def channel(k: int) -> NDArray[Any]:
        filtered = np.fft.ifft(np.roll(spectrum, -k * PERIOD // CHANNELS) * response)
        phase: complex = np.exp(-2j * np.pi * k / CHANNELS)
        return filtered[CHANNELS - 1 :: CHANNELS] * phase

    return np.stack([channel(k) for k in SELECT], axis=1)


class Bursts:
    """Counts the detections that are the next burst, and the others."""

    def __init__(self, interval: int) -> None:
        self.interval, self.found, self.wrong, self.last = interval, 0, 0, -1

    def add(self, message: Any) -> None:
        if not pmt.to_bool(pmt.dict_ref(message, pmt.intern("final"), message)):
            return
        start = pmt.to_uint64(pmt.dict_ref(message, pmt.intern("start_sample"), message))
        number, offset = divmod(start, self.interval)
        if number > self.last and abs(offset - BURST_START) < BURST_LENGTH / 20:
            self.found, self.last = self.found + 1, number
        else:
            self.wrong += 1

    def is_right(self, samples: int) -> bool:
        """One that the stream's end cuts may be found in any shape, or not at all."""
        whole = (samples - MARK) // self.interval + 1
        cut = int(samples % self.interval < MARK)
        return self.found >= whole and self.found - whole + self.wrong <= cut


def resident_bytes() -> int:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGESIZE")


class Memory:
    """MiB in use, noted once the flowgraph has settled and again just before its end."""

    def __init__(self, blocks: list[Any]) -> None:
        self.blocks, self.device = blocks, blocks[0].stats()["device"]
        self.readings: list[NDArray[np.float64]] = []

    def note(self) -> None:
        held = sum(block.stats()["device_memory"] for block in self.blocks)
        free = cuband.soak.free_memory(self.device)
        self.readings.append(np.array([resident_bytes(), held, -free]) / 2**20)

    def verdicts(self) -> list[tuple[bool, str]]:
        if len(self.readings) < 2:
            return []
        host, held, _ = self.readings[-1]
        host_growth, held_growth, card_growth = self.readings[-1] - self.readings[0]
        device = f"Device memory: {held:.0f} MiB, grew by {held_growth:.1f}"
        if self.device != "cpu":
            device += f"; that of all programs on the card by {card_growth:.1f}"
        return [
            (
                host_growth < MOST_GROWTH_MIB,
                f"Host memory: {host:.0f} MiB, grew by {host_growth:.1f}",
            ),
            (held_growth <= 0, device),
        ]


def check_options(options: argparse.Namespace) -> None:
    for name, low, high in (("rate", 1e3, 1e11), ("duration", 0.001, 1e9)):
        if not low <= (value := vars(options)[name]) <= high:
            raise ValueError(
                f"--{name} is {value:g}; it must be from {low:g} to {high:g}"
            )
    if not 0 <= options.buffer <= (longest := 2**30 / options.rate):
        raise ValueError(
            f"--buffer is {options.buffer:g}; at this rate it must be from 0 to "
            f"{longest:.3g} s"
        )


def run(options: argparse.Namespace) -> int:
    check_options(options)
    shared = {"device": options.device, "input_format": options.format}
    channelizer = cuband.channelizer(
        CHANNELS, select=SELECT, vector_output=True, **shared
    )
    lowpass = cuband.fft_filter(DECIMATION, cuband.lowpass(1, 0.008, 0.004), **shared)
    # In bins that are finer than 1 / PERIOD, noise that repeats is a row of carriers.
    resolution = options.rate / 2**19 if options.rate > 500e6 else None
    search = cuband.wideband_search(options.rate, resolution=resolution, **shared)
    print("Device: {device}, {device_name}".format(**search.stats()), flush=True)

    stream = Stream(options.format, options.rate)
    prototype = np.fft.fft(channelizer.taps(), PERIOD)
    response = np.fft.fft(lowpass.taps(), PERIOD)
    channels = stream.checker(CHANNELS, lambda x: channelized(x, prototype))
    filtered = stream.checker(
        DECIMATION, lambda x: np.fft.ifft(x * response)[::DECIMATION]
    )
    source, bursts = stream.source(options.rate, options.buffer), Bursts(stream.interval)
    job, memory = Job(source, "soak"), Memory([channelizer, lowpass, search])
    job.flowgraph.connect(job.add(channelizer), channels)
    job.flowgraph.connect(job.add(lowpass), filtered)
    job.on_message(job.add(search), "detections", bursts.add)

    total = round(options.rate * options.duration)
    deadline = time.monotonic() + options.duration + 10

    def watch() -> None:
        """A machine that falls behind is not kept at it for much longer than asked."""
        played = source.samples_played()
        ended = played >= total or (source.overflows() and time.monotonic() > deadline)
        if len(memory.readings) < (2 if ended else played > total / 5):
            memory.note()
        if ended:
            source.finish()

    job.run_until(total, watch)
    played = source.samples_played()
    verdicts = [
        (
            source.overflows() == 0,
            f"Overflows: {source.overflows()} in {played:,} samples of {options.format}; "
            f"at most {source.fullest_seconds() * 1e3:.1f} ms waited in a buffer of "
            f"{source.buffer_seconds() * 1e3:.0f}",
        ),
        judge("Channelizer", channels, played // CHANNELS),
        judge("Filter", filtered, played // DECIMATION),
        (
            bursts.is_right(played),
            f"Search: {bursts.found:,} bursts in their places, {bursts.wrong} elsewhere",
        ),
        *memory.verdicts(),
    ]
    for passed, text in verdicts:
        print(f"{'ok  ' if passed else 'FAIL'}  {text}")
    if job.interrupted:
        raise KeyboardInterrupt
    return 0 if all(passed for passed, _ in verdicts) else 1


def judge(name: str, checker: Any, due: int) -> tuple[bool, str]:
    seen, wrong = checker.items_seen(), checker.wrong_values()
    text = f"{name}: {seen:,} of {due:,} outputs, {wrong:,} wrong values"
    return seen == due and wrong == 0, text
