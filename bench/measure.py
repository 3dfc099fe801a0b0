# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs one flowgraph and measures its rate or its memory."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import chain, product
from pathlib import Path
from typing import Any

import cuband_bench
import numpy as np
from cases import Case, Row
from gnuradio import blocks, cuband, gr
from gnuradio.cuband import scene
from gnuradio.cuband.cli.soak import resident_bytes

ITEM_BYTES = {"cf32": 8, "cs16": 4, "cs8": 2, "cu8": 2, "f32": 4, "s16": 2}
Source = Callable[[int], Any]
"""Makes a source of items of so many bytes."""
BUFFER_BYTES = (0, 1 << 18, 1 << 20, 1 << 23)
"""What is tried for stock blocks; 0 leaves GNU Radio's default."""


def pack(samples: scene.Samples, input_format: str) -> bytes:
    parts = samples.view(np.float32) if input_format[0] == "c" else samples.real.copy()
    if input_format.endswith("f32"):
        return bytes(parts)
    dtype, scale = (np.int16, 2000) if input_format.endswith("16") else (np.int8, 12)
    packed = np.round(parts * scale).astype(dtype)
    return bytes(packed.view(np.uint8) ^ 0x80 if input_format == "cu8" else packed)


@cache
def noise_bytes(input_format: str, stations: int = 0) -> bytes:
    # Shorter than any ring and periodic, so that a station has no seam.
    count = 1 << 18 if stations else 1 << 22
    centres = np.round(np.linspace(-0.44, 0.43, stations) * count) / count
    signals = [scene.Signal(0, count, centre, 0.008, 12) for centre in centres]
    return pack(scene.generate(count, signals, np.random.default_rng(1)), input_format)


def free_source(case: Case, item_bytes: int) -> Any:
    signal = scene.Signal(0, 10_000, 0.11, 0.02, 20)
    burst = scene.generate(signal.length, [signal], np.random.default_rng(2))
    form = case.input_format
    return cuband_bench.free_source(
        item_bytes,
        noise_bytes(form, case.stations),
        pack(burst, form),
        case.bursts_per_second,
    )


def file_source(path: Path, item_bytes: int) -> Any:
    return blocks.file_source(item_bytes, str(path), True)


def side_by_side(entry: Any) -> tuple[Any, ...]:
    return entry if isinstance(entry, tuple) else (entry,)


@contextmanager
def running(
    make_source: Source, row: Row, counter: Any = None, buffer_bytes: int = 0
) -> Iterator[Callable[[], int]]:
    """Give each input a source and each output a sink. Yields a count of bytes in."""
    flowgraph, heads = gr.top_block(), side_by_side(row[0])
    inputs = heads[0].input_signature()
    item_bytes = inputs.sizeof_stream_item(0)
    ports = max(inputs.max_streams(), 1)  # a null sink takes any number
    sources = [make_source(item_bytes) for _ in range(ports)]
    for head, (port, source) in product(heads, enumerate(sources)):
        flowgraph.connect(source, (head, port))
    for before, after in zip(row, row[1:]):
        flowgraph.connect(before, after)
    for tail in side_by_side(row[-1]):
        outputs = tail.output_signature()
        for port in range(outputs.min_streams()):
            flowgraph.connect(
                (tail, port), blocks.null_sink(outputs.sizeof_stream_item(0))
            )
    if counter:
        flowgraph.msg_connect(row[-1], "bursts", counter, "in")
    for block in (*sources, *chain.from_iterable(map(side_by_side, row))):
        if buffer_bytes and block.output_signature().max_streams() != 0:
            size = block.output_signature().sizeof_stream_item(0)
            block.set_min_output_buffer(buffer_bytes // size)
    flowgraph.start()
    try:
        yield lambda: sources[0].nitems_written(0) * item_bytes * ports
    finally:
        flowgraph.stop()
        flowgraph.wait()


def per_second(seconds: float, *counts: Callable[[], int]) -> list[float]:
    """Rates of the counts, once the first of them has been moving for a while."""
    deadline = time.monotonic() + 10
    while counts[0]() == 0 and time.monotonic() < deadline:
        time.sleep(0.01)
    time.sleep(seconds / 4)
    start, before = time.perf_counter(), [count() for count in counts]
    time.sleep(seconds)
    after, elapsed = [count() for count in counts], time.perf_counter() - start
    return [(new - old) / elapsed for old, new in zip(before, after)]


def our_rate(case: Case, make_source: Source, seconds: float) -> tuple[float, float]:
    """Bytes in and bursts out per second, with default settings."""
    row, counter = case.row(), cuband_bench.message_counter()
    with running(make_source, row, counter if case.bursts_per_second else None):
        rate, bursts = per_second(
            seconds, lambda: row[0].stats()["bytes_up"], counter.count
        )
    for block in row:
        if error := block.stats()["last_error"]:
            raise RuntimeError(error)
    return rate, bursts


def best_stock_rate(
    make_source: Source, make_row: Callable[[], Row], seconds: float
) -> float:
    """Bytes in per second, with the best of the buffer sizes."""

    def rate(buffer_bytes: int) -> float:
        with running(make_source, make_row(), buffer_bytes=buffer_bytes) as bytes_in:
            return per_second(seconds, bytes_in)[0]

    return max(map(rate, BUFFER_BYTES))


def host_memory(case: Case, seconds: float) -> tuple[float, float]:
    """MiB beyond the device's context, and their growth. Needs a process of its own."""
    noise_bytes(case.input_format, case.stations)
    cuband.doctor.link_rate("auto", False)
    before = resident_bytes()
    with running(partial(free_source, case), case.row()):
        time.sleep(seconds)
        settled = resident_bytes()
        time.sleep(2 * seconds)
        after = resident_bytes()
        return (after - before) / 2**20, (after - settled) / 2**20
