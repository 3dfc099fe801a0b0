# SPDX-License-Identifier: GPL-3.0-or-later
"""The flowgraphs that are measured, and their stock equivalents."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from gnuradio import cuband
from gnuradio import filter as stock

Row = Sequence[Any]
"""Blocks to be connected in order. The outputs of the last go to null sinks."""

RATE = 100e6


@dataclass(frozen=True)
class Case:
    """One row of the table."""

    name: str
    ours: Callable[..., Any]
    duplex: bool
    stock: Sequence[Callable[[], Row]] = ()
    """Alternatives, of which the fastest counts."""
    input_format: str = "cf32"
    bursts_per_second: float = 0

    def block(self) -> Any:
        return self.ours(input_format=self.input_format)


def taps(count: int) -> list[float]:
    return list(np.random.default_rng(count).standard_normal(count) / count)


def stock_fft_filter(decimation: int, length: int, padded: int, threads: int) -> Row:
    return [stock.fft_filter_ccf(decimation, taps(length) + [0] * padded, threads)]


def filter_case(length: int, decimation: int = 1) -> Case:
    # One zero past a power of two doubles the stock block's FFT, which can pay.
    paddings = (0, (1 << (length - 1).bit_length()) + 1 - length)
    alternatives: list[Callable[[], Row]] = [
        partial(stock_fft_filter, decimation, length, padded, 1) for padded in paddings
    ]
    if length > 4096:
        alternatives.append(partial(stock_fft_filter, decimation, length, 0, 4))
    if length / decimation < 200:
        alternatives.append(lambda: [stock.fir_filter_ccf(decimation, taps(length))])
    name = f"filter {length} taps" + (f" / {decimation}" if decimation > 1 else "")
    ours = partial(cuband.fft_filter, decimation, taps(length))
    return Case(name, ours, decimation == 1, alternatives)


def channelizer_case(channels: int, vector_output: bool = True) -> Case:
    prototype = taps(16 * channels)
    ours = partial(cuband.channelizer, channels, prototype, vector_output=vector_output)
    # The stock block runs out of shared memory segments at 1,024 channels.
    peers = [lambda: [stock.pfb.channelizer_ccf(channels, prototype)]] * (channels < 1000)
    layout = "vectors" if vector_output else "ports"
    return Case(f"channelizer {channels} x 16, {layout}", ours, True, peers)


def all_cases() -> list[Case]:
    formats = ("cf32", "cs16", "cs8")
    eight = partial(cuband.channelizer, 1024, taps(16384), select=range(5, 1024, 128))
    search = partial(cuband.wideband_search, RATE)
    return [
        filter_case(1024),
        filter_case(31),
        filter_case(257, 16),
        filter_case(16384),
        channelizer_case(64),
        channelizer_case(1024),
        channelizer_case(64, vector_output=False),
        channelizer_case(1024, vector_output=False),
        *(Case("channelizer 8 of 1024", eight, False, (), f) for f in formats),
        *(Case("search", search, False, (), f) for f in formats),
        *(Case("search, 1000 bursts/s", search, False, (), f, 1000) for f in formats[:2]),
    ]
