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
import pmt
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


def planted(stations: int) -> list[scene.Signal]:
    """Wide ones, or for a crowd FM talkers of 8 kHz."""
    width, snr_db, kind = (0.008, 12, "flat") if stations < 100 else (8e-5, 20, "fm")
    centres = np.linspace(-0.44, 0.43, stations)
    return [scene.Signal(0, 1, centre, width, snr_db, kind) for centre in centres]


@cache
def noise_bytes(input_format: str, stations: int = 0) -> bytes:
    # A whole number of these fills a ring of cs16, so that a station has no seam.
    count = 1 << 20 if stations else 1 << 22
    samples = scene.stations(count, planted(stations), np.random.default_rng(1))
    return pack(samples, input_format)


def check_stations(case: Case, inbox: Any) -> None:
    """A rate for a wrong answer counts for nothing."""
    messages = (pmt.to_python(inbox.get_message(i)) for i in range(inbox.num_messages()))
    latest = {message["id"]: scene.Box.of_detection(message) for message in messages}
    boxes = [scene.Box(0, 1, box.low, box.high) for box in latest.values()]
    found, others = scene.found_once(planted(case.stations), boxes)
    if found < case.stations or others > case.stations / 10 + 2:
        raise RuntimeError(f"{case.name}: it found {found}, and {others} other signals")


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
    make_source: Source,
    row: Row,
    inboxes: dict[str, tuple[Any, str]] | None = None,
    buffer_bytes: int = 0,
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
    for name, inbox in (inboxes or {}).items():
        flowgraph.msg_connect(row[-1], name, *inbox)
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
    inboxes = {"bursts": (counter, "in")} if case.bursts_per_second else {}
    if case.name.startswith("search") and not case.bursts_per_second:
        inboxes["detections"] = blocks.message_debug(), "store"
    with running(make_source, row, inboxes):
        rate, bursts = per_second(
            seconds, lambda: row[0].stats()["bytes_up"], counter.count
        )
    for block in row:
        if error := block.stats()["last_error"]:
            raise RuntimeError(error)
    if "detections" in inboxes:
        check_stations(case, inboxes["detections"][0])
    if case.bursts_per_second and not 0.5 < bursts / case.bursts_per_second < 1.5:
        raise RuntimeError(f"{case.name}: it found {bursts:.0f} bursts a second")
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
